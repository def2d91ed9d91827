import type { Json } from '#json';
import type { AttachmentHash } from './attachments.js';
import type { EndUser } from './end-user.js';
import type { Caller } from './keys.js';
import type { Degradation, ErrorBody, Source } from './reply.js';
import type { Gap } from './search.js';

export const RECORD_KINDS = [
  'intent',
  'reply',
  'late',
  'step',
  'shadow',
  'search',
  'admin',
] as const;

export type RecordKind = (typeof RECORD_KINDS)[number];

export type AuditRecord = CallRecord | SearchRecord | AdminRecord;

interface RecordBase {
  /** Unique, so that a batch that is delivered twice is indexed once. */
  id: string;
  /** ISO 8601, in UTC. */
  at: string;
  request_id: string;
  /** Absent when the request had no valid key. */
  caller?: Caller;
}

/**
 * - `intent`: a write is about to be dispatched.
 * - `reply`: what the caller was told. Each call has one.
 * - `late`: the true outcome of a write that ended after its caller was answered.
 * - `step`: a call that the mesh made for another call: a guard, a fallback or a pipeline's step. It
 *   shares the request id.
 * - `shadow`: a replay of a call, whose result no caller saw.
 */
export interface CallRecord extends RecordBase, EndUser {
  kind: Exclude<RecordKind, 'search' | 'admin'>;
  skill: string;
  version?: string;
  effect?: 'read' | 'write';
  /** Set with `person`: the user is more than the caller's claim. */
  user_verified?: true;
  conversation?: string;
  idempotency_key?: string;
  /** The approval that the call used. */
  approval_id?: string;
  trace_id?: string;
  /** Absent when it was unreadable, or large and refused; its hash and size remain. */
  input?: Json;
  /** SHA-256, in hex, of the canonical JSON of the input as it is recorded. */
  input_hash?: string;
  input_bytes?: number;
  /** Whether `sensitive` fields were masked in the input. */
  input_redacted?: boolean;
  /** `ok` or an error code. An intent has none. */
  outcome?: string;
  output?: Json;
  /** Those in the input and the output. Their bytes are not recorded. */
  attachments?: AttachmentHash[];
  error?: ErrorBody;
  source?: Source;
  fallback?: Degradation;
  repeat_of?: string;
  /** The job that the call was answered by or with. The job's own record has it as its request id. */
  job_id?: string;
  /** The id of the pipeline's step that it is about; `outer.inner` where pipelines nest. */
  step?: string;
  /** The request that a shadow repeats. */
  replay_of?: string;
  attempts: Attempt[];
  duration_ms: number;
}

/**
 * What one attempt says about a version's health.
 * - `answered`: it gave a result, or a declared error that is not retryable.
 * - `rejected`: its upstream refused the request, which the caller's input may explain.
 * - `faulty`: the skill or its upstream failed.
 * - `lost`: the executor that took the call died.
 * - `unreachable`: no executor took the call, as while one restarts.
 * - `excused`: it was overloaded, or the caller's input or short deadline was to blame.
 */
export const VERDICTS = [
  'answered',
  'rejected',
  'faulty',
  'lost',
  'unreachable',
  'excused',
] as const;

export type Verdict = (typeof VERDICTS)[number];

export interface Attempt {
  version: string;
  /** `ok` or an error code. */
  outcome: string;
  verdict: Verdict;
  duration_ms: number;
  /** For operators only: why it failed, with the traceback if there is one. */
  diagnosis?: string;
  /** For operators only. */
  logs?: LogLine[];
}

export interface LogLine {
  level: 'debug' | 'info' | 'warn' | 'error';
  message: string;
}

/** A search that found nothing, or needed a question. */
export interface SearchRecord extends RecordBase {
  kind: 'search';
  user?: string;
  conversation?: string;
  /** Shortened, and with what looks like an address, a number or a key masked. */
  query: string;
  decision: Gap['decision'];
  options: string[];
}

export interface AdminRecord extends RecordBase {
  kind: 'admin';
  /** The operation, such as `publish` or `keys.revoke`. */
  action: string;
  skill?: string;
  version?: string;
  details: Record<string, unknown>;
}

/**
 * The counts of `health`, `fleet` and `traffic`. Each `call` is also `answered`, `degraded`,
 * `refused` or `failed`. `call_or_repeat` adds repeated writes, and is used only to count callers.
 */
export const COUNTS = [
  'call',
  'answered',
  'degraded',
  'refused',
  'failed',
  'call_or_repeat',
] as const;

export type Count = (typeof COUNTS)[number];

export interface AuditPage {
  /** Newest first. */
  records: AuditRecord[];
  next?: string;
  /** On the last page, if the period reaches into the archive: records up to this time are there. */
  archived_through?: string;
}

export interface AuditUpdate {
  /** Oldest first. */
  records: AuditRecord[];
  after: string;
}

/** What the audit trail knows about one call, without the parts that are for operators. */
export interface Receipt extends Omit<
  CallRecord,
  'id' | 'kind' | 'attempts' | 'outcome' | 'trace_id'
> {
  /** `ok`, an error code, or `OUTCOME_UNKNOWN` for a write of which only the intent is known. */
  outcome: string;
  degraded: boolean;
  attempts: number;
  /** True when the outcome became known only after the caller had been answered. */
  late: boolean;
}

/** The end user that a record names. The record of a decided approval has it among its details. */
export function userOf(record: AuditRecord): string | undefined {
  const user = record.kind === 'admin' ? record.details.user : record.user;
  return typeof user === 'string' ? user : undefined;
}

const WAITS = ['APPROVAL_REQUIRED', 'JOB_RUNNING'];

/** Waiting for an approval or a job is not an error. */
export function isErrorOutcome(outcome: string | undefined): boolean {
  return outcome !== undefined && outcome !== 'ok' && !WAITS.includes(outcome);
}
