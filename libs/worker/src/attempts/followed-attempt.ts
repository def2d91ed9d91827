import type { NatsConnection } from '@nats-io/transport-node';
import type { RunResult } from '#protocol';
import type { Attempt } from './attempt.js';
import { PollServer } from './poll-server.js';

/** Long enough for one router to take a job over from another. */
const JOB_SILENCE_MS = 60_000;
/** Nobody takes over an ordinary call, and an executor that drains cannot wait for long. */
const SHORT_SILENCE_MS = 5000;

/** An attempt that has been accepted: its subject, and what happens when no router polls it. */
export class FollowedAttempt {
  private readonly polls: PollServer;
  private silenceMs: number;
  private silence?: NodeJS.Timeout;
  private isSilent = false;
  private onSilence?: () => void;

  constructor(
    connection: NatsConnection,
    subject: string,
    private readonly attempt: Attempt,
  ) {
    this.silenceMs = attempt.request.job ? JOB_SILENCE_MS : SHORT_SILENCE_MS;
    this.polls = new PollServer(connection, subject, attempt, () => {
      this.isSilent = false;
      this.awaitNextPoll();
    });
    this.awaitNextPoll();
  }

  /** Offers the result for as long as a router polls. Gives whether one has stored it. */
  end(result: RunResult): Promise<boolean> {
    return new Promise((resolve) => {
      void this.attempt.end(result).then(() => resolve(true));
      this.onSilence = () => resolve(false);
      if (this.isSilent) resolve(false);
    });
  }

  drain(): void {
    this.silenceMs = SHORT_SILENCE_MS;
    this.awaitNextPoll();
    this.handOnIfPossible();
  }

  close(): void {
    clearTimeout(this.silence);
    this.polls.close();
  }

  private awaitNextPoll(): void {
    clearTimeout(this.silence);
    this.silence = setTimeout(() => {
      this.isSilent = true;
      // A router that has lost touch with this executor gives the job to another.
      this.handOnIfPossible();
      this.onSilence?.();
    }, this.silenceMs);
  }

  private handOnIfPossible(): void {
    if (this.attempt.canBeHandedOn) this.attempt.stop('handed_on');
  }
}
