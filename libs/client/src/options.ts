import type { RequestOf } from '#protocol';
import type { ApprovalOptions } from './approvals.js';
import type { JobWaitOptions } from './job-wait.js';

export interface ConnectOptions {
  /** `nats://…` (several may be joined by commas) or `http://…`. Default: `SKILLBUS_URL`. */
  url?: string;
  /** Default: `SKILLBUS_KEY`. */
  key?: string;
  /** For a program that serves one person: sent with every request. Default: `SKILLBUS_USER_TOKEN`. */
  userToken?: string;
  /** How long a request waits for a mesh that cannot be reached, as during a restart. Default: 2 s. */
  patienceMs?: number;
}

export interface InvokeOptions extends ApprovalOptions, JobWaitOptions {
  /** The end user. The agent's host sets it, never the model. */
  user?: string;
  /** The end user's own token from your identity provider, in place of `user`. The mesh verifies it. */
  userToken?: string;
  /** Your id for the conversation, by which the audit trail can be searched. */
  conversation?: string;
  /** A semver range or an exact version. */
  version?: string;
  /** The fingerprint of the contract that the agent last read. */
  fingerprint?: string;
  /** Give your own to make a write safe across restarts of your program, too. */
  idempotencyKey?: string;
  /** An approval that has been granted for exactly this call. */
  approvalId?: string;
  /**
   * Default: the time that the skill's contract allows. Waiting for a person before the call does
   * not count. For a job it ends only the wait, as `waitMs` does.
   */
  timeoutMs?: number;
  /** Default: your program's active OpenTelemetry span, if it has one. */
  traceparent?: string;
  /** Cancels the call. A read or a job is stopped, and any other write that has begun goes on. */
  signal?: AbortSignal;
  /** Lets a job go on when `signal` aborts, as it should if only a connection was lost. */
  keepJob?: boolean;
  /** For `calls.cancel` from elsewhere. It must be new for each call. */
  callId?: string;
  /** Set for a call that a model asked for. The mesh then recognises a repeated write by its input. */
  toolCallId?: string;
}

/** On whose behalf a request is made. */
export type Origin = Pick<InvokeOptions, 'user' | 'userToken' | 'conversation'>;

export type StartOptions = Omit<InvokeOptions, 'waitMs' | 'onProgress'>;

export type SearchOptions = Omit<RequestOf<'search'>, 'query'> & Origin;
