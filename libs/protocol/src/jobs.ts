import type { ApprovalRequest } from './approvals.js';
import type { Caller } from './keys.js';
import type { Reply } from './reply.js';

export const JOB_STATES = [
  'queued',
  'running',
  'waiting',
  'succeeded',
  'failed',
  'cancelled',
] as const;

export type JobState = (typeof JOB_STATES)[number];

export function hasEnded({ state }: Pick<Job, 'state'>): boolean {
  return state === 'succeeded' || state === 'failed' || state === 'cancelled';
}

/** The job that this reply says is still going on. */
export function runningJobIn(reply: Reply<unknown>): Job | undefined {
  return !reply.ok && reply.error.code === 'JOB_RUNNING' ? reply.error.job : undefined;
}

/** A job as a list shows it. */
export interface JobSummary {
  /** It is also the request id of the job's receipt. */
  id: string;
  skill: string;
  version: string;
  domain: string;
  state: JobState;
  caller: Caller;
  user?: string;
  progress: JobProgress;
  /** Present while it is `waiting`, and while it is `queued` after a failed try. */
  waiting?: JobWait;
  /** What a person must grant before it goes on. */
  approval?: ApprovalRequest;
  /** It has been asked to stop, and has not ended yet. */
  cancelling?: true;
  /** It has failed or was cancelled, and is undoing its steps. */
  undoing?: true;
  created_at: string;
  updated_at: string;
  /** When its `timeout_ms` is over. */
  expires_at: string;
  ended_at?: string;
}

export interface Job extends JobSummary {
  /** Send it back as `after` to wait for the next change. */
  after: string;
  /** In the order in which they began. Inputs and outputs are in the job's receipt. */
  steps: JobStep[];
  /** The reply that the call would have got, once the job has ended. Only its own caller gets it. */
  reply?: Reply;
  /** The code of the error that it ended with. */
  error_code?: string;
}

export interface JobProgress {
  /** From 0 to 1. */
  fraction: number;
  message?: string;
}

export interface JobWait {
  /**
   * - `approval`: a person must grant the job's `approval`.
   * - `sleep`: a `sleep` step.
   * - `retry`: something is unavailable, and the mesh will try again by itself.
   * - `job`: a step is itself a job, which has not ended.
   * - `settlement`: nobody knows whether a step took effect, so an operator must say.
   */
  for: 'approval' | 'sleep' | 'retry' | 'job' | 'settlement';
  step?: string;
  /** In words, for a person. */
  reason: string;
  since: string;
  until?: string;
}

export type JobStepState = 'running' | 'waiting' | 'succeeded' | 'failed' | 'skipped' | 'unknown';

export interface JobStep {
  /** `hotel`, `seats[2]` for an item of `for_each`, or `hotel.undo` for that step's undo. */
  id: string;
  kind: 'call' | 'undo' | 'approve' | 'sleep';
  skill?: string;
  state: JobStepState;
  started_at: string;
  ended_at?: string;
  error?: { code: string; message: string };
  /** The operator who said what had become of it. */
  settled_by?: Caller;
}

export interface JobList {
  /** The latest changed first. */
  jobs: JobSummary[];
  next?: string;
}

/** What an operator has found out about a step whose outcome was unknown. */
export const SETTLEMENTS = ['done', 'retry', 'failed'] as const;

export type Settlement = (typeof SETTLEMENTS)[number];

/** A step that took effect and still has it, although its workflow has failed. */
export interface StepNotUndone {
  step: string;
  reason: string;
}
