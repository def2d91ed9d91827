import type { Contract, HttpImplementation, JsonSchema, McpImplementation } from '#contract';
import type { LogLine } from './audit.js';
import type { ConnectionToken } from './connections.js';
import type { Caller } from './keys.js';

export const TRACKS = ['stable', 'canary'] as const;

export type Track = (typeof TRACKS)[number];

/**
 * An executor subscribes to exactly the versions in its folder. Nothing may subscribe to these with
 * a wildcard: "no responders" is the only proof that a call did not run. An empty request asks only
 * whether any executor has the version.
 */
export function versionSubject(
  track: Track,
  { domain, name, digest }: Record<'domain' | 'name' | 'digest', string>,
): string {
  return `mesh.run.${domain}.${track}.${name}.${digest}`;
}

/** Any stable executor of a domain runs its HTTP and MCP skills. The request has the definition. */
export function httpSubject(domain: string): string {
  return `mesh.run.${domain}.http`;
}

/**
 * Where writes go in batches. It is a subject of its own because an executor of 0.1.0 would run
 * them and then have no way to answer. It does not listen here, so it gets them one by one.
 */
export function batchedWritesSubject(runSubject: string): string {
  return `${runSubject}.batched`;
}

/** Where one executor is told which of its results are stored, as a JSON array of their ids. */
export function storedResultsSubject(domain: string, executor: string): string {
  return `mesh.run.${domain}.stored.${executor}`;
}

/** All of a domain's subjects, for the broker's permissions. */
export function runSubjects(domain: string): string {
  return `mesh.run.${domain}.>`;
}

/** The body of a router's acknowledgement that it has stored the result of a write. */
export const RESULT_STORED = 'stored';

/** One attempt, from a router to an executor. The caller's key is never part of it. */
export interface RunRequest {
  request_id: string;
  /** The caller's key for this write, or else the request id. */
  idempotency_key: string;
  caller: Caller;
  user?: string;
  user_verified?: true;
  traceparent?: string;
  /** In epoch milliseconds, so that time spent in any queue on the way counts. */
  deadline: number;
  /** Set for a read that may be named on the `cancelSubject`. */
  cancellable?: true;
  skill: RunnableSkill;
  /** On one line. */
  input_json: string;
  /** The values of the input's `sensitive` fields, to be kept out of logs and diagnoses. */
  sensitive_values: string[];
  /** Set for a skill with a `connection`. */
  connection?: ConnectionToken;
  /** Set for writes. An opaque value that the executor sends back with a late result. */
  ticket?: string;
  /** Set if the skill may use attachments. An opaque value for `mesh.attachments`. */
  attachment_grant?: string;
  /** Set if the attempt may be followed: always for a job, and for a handler with `dependencies`. */
  attempt?: string;
  /** Set for a job. `checkpoint_json` is what an earlier attempt last saved. */
  job?: { id: string; repeatable: boolean; checkpoint_json?: string };
}

export interface RunnableSkill extends Pick<
  Contract,
  'name' | 'version' | 'effect' | 'concurrency' | 'secrets' | 'variables'
> {
  digest: string;
  error_codes: string[];
  /** The output's schema, if it has `sensitive` fields. */
  sensitive_output?: JsonSchema;
  http?: HttpImplementation;
  mcp?: McpImplementation;
  /** It was published by an executor from its folder, not by a caller with a key. */
  from_folder?: boolean;
}

export type RunFailureReason =
  /** The skill's queue is full, or too long for this deadline. */
  | 'overloaded'
  /** The deadline passed before the call could start. */
  | 'expired'
  /** The input cannot be placed in the upstream request as plain data. */
  | 'unsafe_input'
  /** A secret or variable is missing, or the code does not load. */
  | 'cannot_start'
  | 'threw'
  | 'crashed'
  | 'timed_out'
  /** The job was cancelled, and gave no result. */
  | 'cancelled'
  /** The executor has stopped the job, which another may start or resume. */
  | 'handed_on'
  | 'output_too_large'
  | 'output_not_json'
  /** No connection was made, so nothing was sent. */
  | 'upstream_refused'
  | 'upstream_timed_out'
  /** The connection broke after the request was sent. */
  | 'upstream_lost'
  /** The upstream turned the request away for now, with 429 or 503. */
  | 'upstream_busy'
  /** The upstream refused this very request, with a 4xx that the contract does not declare. */
  | 'upstream_rejected'
  /** The upstream answered 401 to the end user's token. */
  | 'token_rejected'
  | 'upstream_bad_status'
  | 'upstream_bad_body';

export interface CacheScope {
  /** Set when a handler has read who is calling. No cache may then give its answer to anyone else. */
  personal?: true;
}

export type RunOutcome =
  /** The output stays text until the router parses it, so that no digit is lost on the way. */
  | ({ status: 'ok'; output_json: string } & CacheScope)
  | ({ status: 'declared'; code: string; message?: string; retry_after_ms?: number } & CacheScope)
  | RunFailure;

export interface RunFailure {
  status: 'failed';
  reason: RunFailureReason;
  /** `no` only when it is certain that nothing took effect. */
  ran: 'no' | 'maybe' | 'yes';
  /** One sentence that is safe to show to the caller. */
  message: string;
  /** For operators only: the cause, with the traceback if there is one. */
  diagnosis?: string;
  /** The input field at fault, as a JSON pointer. */
  path?: string;
  /** It failed only because another call did, so it does not count against the skill again. */
  collateral?: true;
  retry_after_ms?: number;
}

/** A handler's host stops measuring at the limit, so `bytes` may be less than the whole. */
export function outputTooLarge(bytes: number, maxBytes: number): RunFailure {
  const message =
    `The skill's output has at least ${bytes} bytes, which is over the limit of ${maxBytes} bytes. ` +
    'Ask for less, as with a filter or a page size. An operator can raise SKILLBUS_MAX_PAYLOAD_BYTES.';
  return { status: 'failed', reason: 'output_too_large', ran: 'yes', message };
}

export type RunResult = RunOutcome & {
  /** How long the call waited for a free slot. */
  queued_ms: number;
  logs?: LogLine[];
  /** Set for a write that came in a batch, and so has no reply subject to be acknowledged on. */
  held?: HeldResult;
};

export interface HeldResult {
  executor: string;
  id: number;
}

export interface LateResult {
  ticket: string;
  result: RunResult;
  /** Copied from the request, because another router may receive the late result. */
  sensitive_values?: string[];
}

/** A stable executor answers a `RunCheck` here with a `RunCheckResult`, and runs nothing. */
export function checkSubject(domain: string): string {
  return `mesh.run.${domain}.check`;
}

export type RunCheck = Pick<
  RunnableSkill,
  'name' | 'digest' | 'secrets' | 'variables' | 'http' | 'mcp' | 'from_folder'
> & {
  /** For a skill with a `connection`: where its token may be sent. */
  token_hosts?: string[];
};

export interface RunCheckResult {
  /** Why every call would fail before it began, whatever its input. */
  fault?: string;
}
