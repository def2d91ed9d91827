import type { MeshErrorCode } from '#contract';
import {
  type AttachmentHash,
  type CacheScope,
  type Degradation,
  type ErrorBody,
  type ErrorExtras,
  fateOf,
  type LogLine,
  meshError,
  SkillbusError,
  type Source,
  type Verdict,
} from '#protocol';
import { Payload } from '../payload.js';
import type { Skill } from '../skills/skill.js';
import { asSentence } from './messages.js';

export type Outcome = Answer | Failed;

/** The call that first had an outcome, and the version that served it. */
export interface Origin {
  request_id: string;
  version: string;
  fingerprint: string;
}

interface Provenance extends CacheScope {
  /** The version that served, where that is not the one that the call resolved to. */
  servedBy?: Skill;
  /** Makes the reply degraded. */
  fallback?: Degradation;
  /** Set when this is the stored outcome of an earlier call with the same idempotency key. */
  repeats?: Origin;
  /** For a model's write: the key that the mesh chose, and whether an earlier call had it first. */
  deduplication?: { key: string; isRepeat: boolean; ackId?: string };
  /** Whether an idempotency key now holds this outcome for good. */
  settled?: true;
  /** Set when the call was answered by a job, or with one. The job has its own audit record. */
  jobId?: string;
  isUnfinishedJob?: true;
  /** The job has ended, and has left no doubt about what was done. */
  isClearJob?: boolean;
  /** For operators. */
  logs?: LogLine[];
}

export interface Answer extends Provenance {
  ok: true;
  output: Payload;
  source: Source;
  /** Those in the output. */
  attachments?: AttachmentHash[];
  /** When the output was produced, if that was not for this call. */
  producedAt?: number;
  /** For the output of a pipeline or a fallback skill: the values that other contracts marked. */
  sensitiveValues?: string[];
}

export interface Failed extends Provenance {
  ok: false;
  error: ErrorBody;
  /** `no` only when it is certain that nothing took effect. */
  ran: 'no' | 'maybe' | 'yes';
  /**
   * - `retry`: another attempt may succeed, and failing that a fallback may answer.
   * - `fallback`: another attempt would only add load or fail alike.
   * - `none`: this is the answer.
   */
  remedy: 'retry' | 'fallback' | 'none';
  /** Present when the call got as far as the skill. */
  verdict?: Verdict;
  /** For operators. */
  diagnosis?: string;
  /** Set when no executor took the call, or the handler was never entered. */
  unserved?: true;
  /** For a write that may have run: the attempt in doubt, if there is only one. */
  soleAttempt?: string;
  /** Set when the upstream did not take the end user's token. */
  isTokenRejected?: true;
  recorded?: false;
}

/** The mesh refuses the call before anything has run. */
export function refusal(code: MeshErrorCode, message: string, extras?: ErrorExtras): Failed {
  return { ok: false, error: meshError(code, message, extras), ran: 'no', remedy: 'none' };
}

export function emptyAnswer(): Answer {
  return { ok: true, output: new Payload(null), source: 'live' };
}

/** The refusal that a check has thrown. Any other error is thrown again. */
export function asRefusal(error: unknown): Failed {
  if (!(error instanceof SkillbusError)) throw error;
  return { ok: false, error: error.body, ran: 'no', remedy: 'none' };
}

export function codeOf(outcome: Outcome): string {
  return outcome.ok ? 'ok' : outcome.error.code;
}

/** Whether the caller can tell what was done: from an output, or from a declared final error. */
export function isDefinite(outcome: Outcome): boolean {
  return outcome.ok || fateOf(outcome.error) === 'answered';
}

export function verdictOf(outcome: Outcome): Verdict | undefined {
  return outcome.ok ? 'answered' : outcome.verdict;
}

export function unknownOutcome(cause: string): ErrorBody {
  return meshError(
    'OUTCOME_UNKNOWN',
    `${cause} The write may or may not have taken effect: do not report it as done, and do not ` +
      'repeat it as a new call. Ask again with the same Idempotency-Key, or check its receipt.',
  );
}

/** A write's error must say whether it could have taken effect, or a model will just try again. */
export function asFailedWrite(failed: Failed): Failed {
  const { error, ran } = failed;
  if (ran === 'no') return failed;
  if (ran === 'maybe') return { ...failed, error: unknownOutcome(error.message) };
  const message = `${asSentence(error.message)} The write ran and may have taken effect: check before repeating it.`;
  return { ...failed, error: { ...error, message, retryable: false } };
}
