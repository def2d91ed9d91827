import type { Msg, NatsConnection, Subscription } from '@nats-io/transport-node';
import { type AttemptPoll, type AttemptUpdate, type JobProgress, POLL_WAIT_MS } from '#protocol';
import type { Attempt } from './attempt.js';

/** Progress alone ends a poll no sooner than this after the last update. */
const PROGRESS_INTERVAL_MS = 250;

interface HeldPoll {
  message: Msg;
  seen: number;
  until: number;
}

/** Answers the polls of one attempt, each as soon as there is news for it. */
export class PollServer {
  private readonly subscription: Subscription;
  private held?: HeldPoll;
  private timer?: NodeJS.Timeout;
  private sent: { at: number; progress?: JobProgress } = { at: 0 };

  constructor(
    connection: NatsConnection,
    subject: string,
    private readonly attempt: Attempt,
    private readonly onPoll: () => void,
  ) {
    this.subscription = connection.subscribe(subject, {
      callback: (error, message) => {
        if (!error) this.receive(message);
      },
    });
    attempt.on('change', () => this.schedule());
  }

  close(): void {
    this.release();
    this.subscription.unsubscribe();
  }

  private receive(message: Msg): void {
    const { seen, answers, cancel } = message.json<AttemptPoll>();
    this.onPoll();
    if (cancel) this.attempt.stop('cancelled');
    for (const answer of answers) this.attempt.events.answer(answer);
    this.release();
    this.held = { message, seen, until: Date.now() + POLL_WAIT_MS };
    this.schedule();
  }

  private schedule(): void {
    if (!this.held) return;
    const { seen, until } = this.held;
    const { events, progress } = this.attempt;
    if (events.shown.some(({ id }) => id > seen)) {
      this.release();
      return;
    }
    const dueAt = progress === this.sent.progress ? until : this.sent.at + PROGRESS_INTERVAL_MS;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.release(), Math.max(0, dueAt - Date.now()));
  }

  private release(): void {
    if (!this.held) return;
    const { events, progress } = this.attempt;
    const update: AttemptUpdate = { progress, events: events.shown };
    if (!this.subscription.isClosed()) this.held.message.respond(JSON.stringify(update));
    clearTimeout(this.timer);
    this.held = undefined;
    this.sent = { at: Date.now(), progress };
  }
}
