import { IDEMPOTENCY_WINDOW_MS, MAX_TIMEOUT_MS } from '#protocol';
import { isWrite, type ResolvedCall, type ValidCall } from '../call/call.js';
import { principalOf } from '../call/principal.js';
import type { Use } from './call-attachments.js';

/** Enough for an attempt's late result, and for a caller to fetch the files of an answer. */
const GRACE_MS = 2 * 60 * 1000;
/** With time for a job that is undone after its timeout. */
const STORED_OUTCOME_MS = IDEMPOTENCY_WINDOW_MS + MAX_TIMEOUT_MS;

/** Whose attachments a call may use. */
export function useOf(call: ResolvedCall): Use {
  const replayedCaller = chainOf(call).at(-1)?.replayOf?.caller?.id;
  return { owner: principalOf(call), replayedCaller };
}

/** When the call has ended at the latest, with any job or pipeline that it is a part of. */
export function endOf(call: ResolvedCall): number {
  const ends = chainOf(call).flatMap(({ skill, run }) => [
    Date.now() + skill.contract.timeout_ms + GRACE_MS,
    (run?.isJob() ? run.record.request.parent_ends_at : undefined) ?? 0,
  ]);
  return Math.max(...ends);
}

/** Until when a call's attachments are needed. A write or a job gives its outcome again for a day. */
export function keepUntil(call: ResolvedCall): number {
  const isStored = (each: ResolvedCall): boolean =>
    isWrite(each) || each.skill.contract.mode === 'job' || each.jobId !== undefined;
  return endOf(call) + (chainOf(call).some(isStored) ? STORED_OUTCOME_MS : 0);
}

function chainOf(call: ResolvedCall): (ResolvedCall & Pick<ValidCall, 'run'>)[] {
  return call.parent ? [call, ...chainOf(call.parent.call)] : [call];
}
