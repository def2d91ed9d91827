// An attempt that a router follows: a job's, or that of a handler which calls `ctx.invoke`.
//
// The executor answers the `RunRequest` with `accepted`, and then listens on the attempt's own
// subject. A router polls it there. So any router can take over from one that has died, and "no
// responders" proves that the executor has died.
import type { RunResult } from './execution.js';
import type { JobProgress } from './jobs.js';

export function attemptSubject(domain: string, attempt: string): string {
  return `mesh.run.${domain}.attempt.${attempt}`;
}

/** The answer to a `RunRequest` whose result will come on its `attemptSubject`. */
export interface Accepted {
  status: 'accepted';
}

/** A poll is held for this long at most, so that a router can tell a quiet executor from a stalled one. */
export const POLL_WAIT_MS = 2000;

export const MAX_CHECKPOINT_BYTES = 256 * 1024;

export interface AttemptPoll {
  /** The highest event id that the router knows. The poll returns once there is a higher one. */
  seen: number;
  /** They may be sent more than once. */
  answers: EventAnswer[];
  /** The job's caller has cancelled it: abort `ctx.signal`. */
  cancel?: true;
}

export interface AttemptUpdate {
  progress?: JobProgress;
  /** Every event that has no answer yet, oldest first. */
  events: AttemptEvent[];
}

/** What the executor needs a router to do. Ids count from 1. */
export type AttemptEvent = { id: number } &
  /** A job has its slot. Its handler is entered only once this is answered. */
  (
    | { kind: 'start' }
    /**
     * `resumable`: the work now goes on in an upstream, and `json` says where. So the job may go to
     * another executor with this checkpoint, even if it is not `repeatable`.
     */
    | { kind: 'checkpoint'; json: string; resumable?: true }
    | { kind: 'invoke'; skill: string; input_json: string }
    /** Answered once the result is stored. */
    | { kind: 'end'; result: RunResult }
  );

export interface EventAnswer {
  id: number;
  /** For `invoke`: the JSON of the step's `Reply`. */
  reply_json?: string;
  /** For `invoke`: the values of the step's `sensitive` fields, to be masked from now on. */
  sensitive_values?: string[];
}
