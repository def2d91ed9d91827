import type { AskMesh } from '#client/attachments';
import type { LogLine, RunnableSkill, RunOutcome, RunRequest } from '#protocol';
import type { AttemptContext } from './attempts/attempt-context.js';
import type { Attempt } from './attempts/attempt.js';
import type { Deadline } from './deadline.js';
import type { Slot } from './slots/concurrency-limiter.js';
import type { UserToken } from './user-token.js';

/** A router's request as it arrives, with the runner of its skill. */
export interface Call {
  request: RunRequest;
  /** The size of the request, which counts against the queue. */
  bytes: number;
  runner: Runner;
  /** Set if the request has an `attempt`. */
  followed?: Attempt;
}

/** The secrets and variables that a skill declares, and no others. */
export interface ResolvedSecrets {
  secrets: Record<string, string>;
  variables: Record<string, string>;
  /** Tells an operator which of them are not set, if any. */
  missing?: string;
}

export type ResolveSecrets = (skill: RunnableSkill) => ResolvedSecrets;

/** A call that is ready to run. */
export interface Run extends Omit<ResolvedSecrets, 'missing'> {
  request: RunRequest;
  slot: Omit<Slot, 'release'>;
  deadline: Deadline;
  log: (line: LogLine) => void;
  /** Masks another value, such as an access token, as if it were one of the secrets. */
  addSecret: (value: string) => void;
  /** Set for a skill with a `connection`. */
  userToken?: UserToken;
  /** Set for a job, and for a skill with `dependencies`. */
  attempt?: AttemptContext;
  /** Set for a skill that may use attachments. Read it with `attachmentsOf`. */
  attachments?: AskMesh;
}

/**
 * Runs a skill. A read must resolve as soon as its deadline passes. A write that has begun may go on
 * for `LATE_WRITE_GRACE_MS`, so that its true outcome can still be stored. A job that is stopped
 * early may go on for `graceMsOf(run)`.
 */
export interface Runner {
  run(run: Run): Promise<RunOutcome>;
}

/** The part of pino that is used here. */
export type Logger = Record<
  LogLine['level'],
  (labels: object, format: string, ...values: string[]) => void
>;
