import { meshError } from '#protocol';
import { type Failed, type Outcome, unknownOutcome } from '../call/outcome.js';
import { cannotRecord } from '../call/storage-wait.js';

/** The reply to a call whose audit record was not stored in time. What the skill said is withheld. */
export function unrecorded(outcome: Outcome, isWrite: boolean, outage: string | undefined): Failed {
  if (!outcome.ok && isFromMesh(outcome)) return { ...outcome, recorded: false };

  const cause = `${cannotRecord(outage)}, so the result is withheld.`;
  const ran = outcome.ok ? 'yes' : outcome.ran;
  const error =
    isWrite && ran !== 'no'
      ? unknownOutcome(cause)
      : meshError('UNAVAILABLE', `${cause} Try again shortly.`);
  return { ok: false, error, ran, remedy: 'none', recorded: false };
}

/** A refusal by the router or an executor, or a deadline that passed with no answer. */
function isFromMesh({ ran, verdict, unserved, error }: Failed): boolean {
  const isRefusal = ran === 'no' && (verdict === undefined || unserved === true);
  return isRefusal || (error.code === 'TIMEOUT' && verdict === 'excused');
}
