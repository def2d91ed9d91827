import { isDeepStrictEqual } from 'node:util';
import {
  type AttemptPoll,
  type AttemptUpdate,
  type EventAnswer,
  POLL_WAIT_MS,
  type RunResult,
} from '#protocol';
import { pause } from '#service-kit';
import type { Delivery, Requester } from '#transport';
import type { FollowedAttempt, HandlerRequest } from '../call/followed-attempt.js';

const POLL_TIMEOUT_MS = POLL_WAIT_MS + 1000;
/** An executor that missed a poll and still listens may only be short of CPU. */
const PATIENT_POLL_TIMEOUT_MS = 8000;
/** Time for the executor's own report of a timeout, and for a look at a job that is past its time. */
const AFTER_DEADLINE_MS = 500;
const PAUSE_WHILE_ABSENT_MS = 500;

export type RunEnd =
  | { status: 'ended'; result: RunResult; acknowledge?: () => void }
  | { status: 'not_delivered' }
  | { status: 'lost' }
  | { status: 'timed_out' };

/** Polls an executor for one attempt's events, and brings it their answers, until the attempt ends. */
export class Follower {
  private readonly answers = new Map<number, EventAnswer>();
  private seen = 0;
  private progress?: AttemptUpdate['progress'];
  private fault?: { error: unknown };
  /** Ends the wait for the poll that is under way. */
  private interrupt = (): void => undefined;

  constructor(
    private readonly requester: Requester,
    private readonly subject: string,
    private readonly attempt: FollowedAttempt,
  ) {}

  async follow(deadline: number): Promise<RunEnd> {
    const { attempt, requester } = this;
    attempt.interrupted.addEventListener('abort', () => this.interrupt());
    // Polls are counted, not time, so that a pause of this router is not blamed on the executor.
    let [absent, silent] = [0, 0];
    do {
      attempt.interrupted.throwIfAborted();
      if (this.fault) throw this.fault.error;
      const sentAt = Date.now();
      const timeLeft = Math.max(0, deadline - sentAt) + AFTER_DEADLINE_MS;
      const timeout = silent > 0 ? PATIENT_POLL_TIMEOUT_MS : POLL_TIMEOUT_MS;
      const delivery = await this.poll(Math.min(timeout, timeLeft));
      if (delivery?.status === 'answered') {
        [absent, silent] = [0, 0];
        const end = this.receive(delivery.message.json<AttemptUpdate>(), Date.now() - sentAt);
        if (end) return end;
      } else if (delivery?.status === 'not_delivered') {
        if (requester.connected && ++absent > attempt.patience.absent) return { status: 'lost' };
        await pause(PAUSE_WHILE_ABSENT_MS, attempt.interrupted);
      } else if (delivery && ++silent > attempt.patience.silent) return { status: 'lost' };
      // While it answers, the executor ends the attempt itself, and says more than this could.
    } while (Date.now() < deadline + (absent + silent > 0 ? 0 : POLL_TIMEOUT_MS));
    return { status: 'timed_out' };
  }

  /** Undefined if there is something new to send before it has come back. */
  private async poll(timeoutMs: number): Promise<Delivery | undefined> {
    const answers = [...this.answers.values()];
    const delivery = await new Promise<Delivery | undefined>((resolve, reject) => {
      this.interrupt = () => resolve(undefined);
      this.send(answers, timeoutMs).then(resolve, reject);
    });
    if (delivery?.status === 'answered') for (const { id } of answers) this.answers.delete(id);
    return delivery;
  }

  private send(answers: EventAnswer[], timeoutMs = POLL_TIMEOUT_MS): Promise<Delivery> {
    const cancel = this.attempt.isCancelled || undefined;
    const poll: AttemptPoll = { seen: this.seen, answers, cancel };
    const options = { timeoutMs, heartbeats: false };
    return this.requester.send(this.subject, JSON.stringify(poll), options);
  }

  private receive({ events, progress }: AttemptUpdate, afterMs: number): RunEnd | undefined {
    const news = events.filter(({ id }) => id > this.seen);
    if (progress && !isDeepStrictEqual(progress, this.progress)) {
      this.attempt.noteProgress((this.progress = progress));
    } else if (news.length === 0 && afterMs < POLL_WAIT_MS / 2) this.attempt.noteRival();

    const unanswered = new Set(events.map(({ id }) => id));
    for (const event of news) {
      this.seen = event.id;
      if (event.kind === 'end') {
        const acknowledge = (): void => void this.send([{ id: event.id }]);
        return { status: 'ended', result: event.result, acknowledge };
      }
      void this.answer(event, unanswered);
    }
    return undefined;
  }

  private async answer(request: HandlerRequest, unanswered: Set<number>): Promise<void> {
    try {
      const answer = await this.attempt.answer(request, unanswered);
      if (answer) this.answers.set(request.id, { id: request.id, ...answer });
    } catch (error) {
      this.fault = { error };
    }
    this.interrupt();
  }
}
