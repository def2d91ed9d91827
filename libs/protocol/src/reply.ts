import type { AgentView, Violation } from '#contract';
import type { Json } from '#json';
import type { ApprovalRequest } from './approvals.js';
import type { Job, StepNotUndone } from './jobs.js';
import type { ErrorReason } from './reasons.js';
import type { Deprecation } from './releases.js';

/** The envelope in which every operation answers. */
export type Reply<Output = Json> = Success<Output> | Failure;

export interface Success<Output = Json> {
  ok: true;
  output: Output;
  meta: Meta;
}

export interface Failure {
  ok: false;
  error: ErrorBody;
  meta: Meta;
}

export interface ErrorBody {
  /** One of the mesh's own codes, or one that the skill declares. */
  code: string;
  message: string;
  /** Whether sending the same request again, with the same idempotency key, may succeed. */
  retryable: boolean;
  reason?: ErrorReason;
  details?: Violation[];
  retry_after_ms?: number;
  /** Skills with a name near the one that was not found. */
  suggestions?: string[];
  /** A skill that the contract names for the agent to try in this one's place. */
  fallback_skill?: string;
  /** What to call in place of a skill that is retired. */
  replacement?: string;
  /** With `APPROVAL_REQUIRED`: what to show a person, and what they must grant. */
  approval?: ApprovalRequest;
  /** With the repeat of a write that had no clear answer: what a person must grant to run it anew. */
  second_run?: ApprovalRequest;
  /** With `CONNECTION_REQUIRED`: the link at which the end user, and nobody else, connects. */
  connect_url?: string;
  /** With `JOB_RUNNING`: the job, as `jobs.get` gives it. */
  job?: Job;
  /** For a workflow that failed or was cancelled: the steps that were undone, last first. */
  undone?: string[];
  /** For such a workflow: the steps that still have their effect. */
  not_undone?: StepNotUndone[];
  /** With `APPROVAL_REQUIRED` from `publish`: the review that a second person must approve. */
  review_id?: string;
  /** With `CONTRACT_CHANGED`: the contract as it now is. */
  contract?: AgentView & { version: string; fingerprint: string };
}

export type Source = 'live' | 'cache' | 'fallback';

/** Only `request_id` is always there; the rest describes a call as far as it got. */
export interface Meta {
  request_id: string;
  skill?: string;
  version?: string;
  fingerprint?: string;
  effect?: 'read' | 'write';
  deprecated?: Deprecation;
  source?: Source;
  degraded?: boolean;
  /** Present exactly when `degraded` is true. */
  fallback?: Degradation;
  /** How old the data is, when it was not produced for this call. */
  age_ms?: number;
  /** The job that gave this reply. Its receipt is under this id. */
  job_id?: string;
  /** The request whose outcome this reply repeats, under the same idempotency key. */
  repeat_of?: string;
  /** The call had a `Tool-Call-Id`, and was found to ask for the same write as `repeat_of`. */
  deduplicated?: true;
  /** For such a call's clear answer: what to send to `calls.acknowledge` once the model has it. */
  ack_id?: string;
  /** For a write: this outcome is final, and its idempotency key will give it again. */
  settled?: true;
  /** For a write: the key with which to ask again. The client adds its own if the mesh names none. */
  idempotency_key?: string;
  /** Added by the client: the approval that was sent. It can be used again if the call did not run. */
  approval_id?: string;
  attempts?: number;
  duration_ms?: number;
  /** False on an error whose audit record could not be stored in time. */
  recorded?: false;
}

export interface Degradation {
  /** `step` is a pipeline one of whose steps was degraded, or was optional and failed. */
  kind: 'cache' | 'skill' | 'value' | 'step';
  /** For the kind `skill`, the skill that answered. For `step`, the step's skill. */
  skill?: string;
  step?: string;
  /** The error code that the caller would otherwise have got. */
  reason: string;
  message: string;
}
