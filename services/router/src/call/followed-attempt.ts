import type { AttemptEvent, EventAnswer, JobProgress, RunRequest } from '#protocol';

export type HandlerRequest = Exclude<AttemptEvent, { kind: 'end' }>;

/** An attempt whose handler can ask things of the router while it runs. */
export interface FollowedAttempt {
  readonly id: string;
  readonly job?: RunRequest['job'];
  /** Another router has sent it already. */
  readonly isSent: boolean;
  readonly isCancelled: boolean;
  /** Aborted, with the error to throw, when this router must stop following. */
  readonly interrupted: AbortSignal;
  /** How many polls in a row may find nobody listening, or get no answer. */
  readonly patience: { absent: number; silent: number };
  /** Undefined leaves it unanswered. `unanswered` has the ids of all that the handler waits for. */
  answer(
    request: HandlerRequest,
    unanswered: ReadonlySet<number>,
  ): Promise<Omit<EventAnswer, 'id'> | undefined>;
  noteProgress(progress: JobProgress): void;
  /** A poll came back early with no news, as it does when another router has begun to poll. */
  noteRival(): void;
}
