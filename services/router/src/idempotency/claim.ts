import type { Json } from '#json';
import type { Degradation, ErrorBody } from '#protocol';
import { type Origin, type Outcome, refusal, unknownOutcome } from '../call/outcome.js';
import { Payload } from '../payload.js';
import type { ProgressV1 } from './progress-v1.js';

const POLL_AFTER_MS = 250;

interface ClaimBase {
  /** `caller` is the id of the key whose share of the store the claim takes. */
  origin: Origin & { caller?: string };
  input_hash: string;
  /** Who may change it, if that is not the request in `origin`. */
  holder?: string;
  /** The id of the pipeline's or the job's record. Each of its writes has a claim of its own. */
  run?: string;
  /** It stays `running` until its job ends, which may be long after `expires_at`. */
  job?: true;
  /** A second call has set out to store its job, so the first may no longer free the key. */
  shared?: true;
  /** An earlier try has left the pipeline unfinished. */
  resumes?: true;
  /** Release 0.1.0 marked a pipeline's claim so, and kept its progress here. */
  resumable?: true;
  progress?: ProgressV1;
}

/** What is stored under an idempotency key. */
export type Claim = ClaimBase &
  /** `follows` is set when the key was released before, by a try on the version in `origin`. */
  (
    | { state: 'running'; expires_at: number; follows?: true }
    /** `attempt` is the only attempt that may have run, where there is just one. */
    | { state: 'unknown'; attempt?: string }
    | { state: 'settled'; result: SettledResult }
    /** The handler ran without effect. The key is free, and its retries use the same version. */
    | { state: 'released' }
  );

export type RunningClaim = Extract<Claim, { state: 'running' }>;
type Settled = Extract<Claim, { state: 'settled' }>;
type SettledResult = { fallback?: Degradation } & ({ output: Json } | { error: ErrorBody });

/** A claim's next state, where null releases the key. The claim itself means no change. */
export type Transition = (claim: Claim) => Claim | null;

/** The claim once its router has finished with the write. */
export function concluded(claim: Claim, outcome: Outcome): Claim | null {
  if (claim.state !== 'running' || claim.shared) return claim;
  const { servedBy } = outcome;
  const served = servedBy && {
    version: servedBy.contract.version,
    fingerprint: servedBy.fingerprint,
  };
  const base = { origin: { ...claim.origin, ...served }, input_hash: claim.input_hash };

  if (outcome.ok || outcome.ran === 'yes') return settled(base, outcome);
  if (outcome.ran === 'maybe') {
    const { holder, run, job, progress } = claim;
    return { ...base, holder, run, job, progress, state: 'unknown', attempt: outcome.soleAttempt };
  }
  const reachedSkill = outcome.verdict !== undefined && !outcome.unserved;
  return reachedSkill || claim.follows ? { ...base, state: 'released' } : null;
}

/** The claim once an executor has reported an attempt whose result no router had stored. */
export function afterLateResult(claim: Claim, attempt: string, outcome: Outcome): Claim | null {
  if (claim.state === 'settled' || claim.state === 'released') return claim;
  if (outcome.ok || outcome.ran === 'yes') return settled(claim, outcome);
  // An attempt that did not run frees the key only if no other attempt may have run.
  const wasTheOnlyOne = claim.state === 'unknown' && claim.attempt === attempt;
  return outcome.ran === 'no' && wasTheOnlyOne ? null : claim;
}

/** A job's key gives that job's reply for good, even if nothing took effect. */
export function afterJob(claim: Claim, outcome: Outcome): Claim {
  if (claim.state === 'settled') return claim;
  return outcome.ok || outcome.ran !== 'maybe'
    ? settled(claim, outcome)
    : { ...claim, state: 'unknown' };
}

/** The claim of a job that its first call has not stored in time, and that another call will store. */
export function shared(claim: Claim): Claim {
  return claim.state === 'running' ? { ...claim, shared: true } : claim;
}

export function holderOf(claim: Claim): string {
  return claim.holder ?? claim.origin.request_id;
}

export function isResumable({ run, job, resumable }: Claim): boolean {
  return !job && (run ?? resumable) !== undefined;
}

/** Whether an earlier try has released the key, or has left the same pipeline unfinished. */
export function mayTakeOver(earlier: Claim, claim: Claim, now: number): boolean {
  if (earlier.state === 'released') return true;
  const isUnfinished = earlier.state !== 'settled' && !isRunning(earlier, now);
  const isSamePipeline =
    isResumable(earlier) && isResumable(claim) && earlier.input_hash === claim.input_hash;
  return isUnfinished && isSamePipeline;
}

/** Our claim on a key that `mayTakeOver` allows. */
export function takenOver(earlier: Claim, claim: Claim): Claim {
  if (claim.state !== 'running') return claim;
  const origin = { ...earlier.origin, request_id: claim.origin.request_id };
  if (earlier.state === 'released') return { ...claim, origin, follows: true };
  const { run = claim.run, progress } = earlier;
  return { ...claim, origin, follows: true, resumes: true, run, progress };
}

/** The claim of a call that gave up waiting for it, and so never ran. */
export function abandoned(claim: Claim): Claim | null {
  if (claim.state !== 'running' || claim.shared) return claim;
  return claim.resumes ? { ...claim, state: 'unknown' } : null;
}

/** What to tell a call whose key is already claimed. */
export function answerToRepeat(claim: Claim, inputHash: string, now: number): Outcome {
  if (claim.input_hash !== inputHash) {
    return refusal(
      'IDEMPOTENCY_CONFLICT',
      'This Idempotency-Key was used with different input, so nothing ran. ' +
        'Send the same input to get its outcome, or a new key for a new write.',
    );
  }
  const repeats = claim.origin;
  if (claim.state === 'settled') return { ...settledOutcome(claim), repeats };
  if (isRunning(claim, now)) {
    const message = 'A write with this Idempotency-Key is running. Ask again for its outcome.';
    const waiting = refusal('IN_PROGRESS', message, { retry_after_ms: POLL_AFTER_MS });
    return { ...waiting, repeats };
  }
  const error = unknownOutcome('No result has come for the first call with this Idempotency-Key.');
  return { ok: false, error, ran: 'maybe', remedy: 'none', repeats };
}

/** A claim that is still `running` after its time has lost its router. */
export function isRunning(claim: Claim, now: number): boolean {
  return claim.state === 'running' && now < claim.expires_at;
}

export function settledOutcome({ result }: Settled): Outcome {
  if ('error' in result) return { ...result, ok: false, ran: 'yes', remedy: 'none', settled: true };
  const source = result.fallback ? 'fallback' : 'live';
  return { ...result, ok: true, output: new Payload(result.output), source, settled: true };
}

function settled({ origin, input_hash, holder, run, job }: ClaimBase, outcome: Outcome): Settled {
  const { fallback } = outcome;
  const result = outcome.ok ? { output: outcome.output.value } : { error: outcome.error };
  const base = { origin, input_hash, holder, ...(job && { run, job }) };
  return { ...base, state: 'settled', result: { ...result, fallback } };
}
