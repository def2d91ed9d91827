import { once } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { NatsConnection } from '@nats-io/transport-node';
import { LRUCache } from 'lru-cache';
import {
  type Accepted,
  attemptSubject,
  encodeRunResult,
  type RunRequest,
  type RunResult,
} from '#protocol';
import type { Incoming, Responder } from '#transport';
import { failure } from '../failure.js';
import type { ResultDelivery } from '../result-delivery.js';
import { Attempt } from './attempt.js';
import { FollowedAttempt } from './followed-attempt.js';

/** A line of its own, as the head of any result is. */
const ACCEPTED = `${JSON.stringify({ status: 'accepted' } satisfies Accepted)}\n`;
const REMEMBERED_JOBS = 10_000;

type RunAttempt = (attempt: Attempt) => Promise<RunResult>;

/** Serves the requests that have an `attempt`. libs/protocol/src/followed-attempts.ts has the protocol. */
export class AttemptServer {
  private readonly followed = new Map<string, FollowedAttempt>();
  private readonly ended = new LRUCache<string, true>({ max: REMEMBERED_JOBS });
  private isDraining = false;

  constructor(
    private readonly domain: string,
    private readonly connection: NatsConnection,
    private readonly responder: Responder,
    private readonly delivery: ResultDelivery,
  ) {}

  /** Resolves once the request is answered. The responder waits for the rest when it drains. */
  async serve(message: Incoming, id: string, request: RunRequest, run: RunAttempt): Promise<void> {
    const attempt = new Attempt(request);
    if (request.job) await this.serveJob(message, id, attempt, run);
    else await this.serveCall(message, id, attempt, run);
  }

  /** Hands on each job that another executor can take. */
  drain(): void {
    this.isDraining = true;
    for (const followed of this.followed.values()) followed.drain();
  }

  close(): void {
    for (const followed of this.followed.values()) followed.close();
  }

  private async serveJob(
    message: Incoming,
    id: string,
    attempt: Attempt,
    run: RunAttempt,
  ): Promise<void> {
    if (this.followed.has(id) || this.ended.has(id)) {
      message.respond(ACCEPTED);
      return;
    }
    const result = this.isDraining
      ? Promise.resolve({ ...failure('handed_on', 'no'), queued_ms: 0 })
      : run(attempt);
    const followed = this.follow(id, attempt);
    // A full queue refuses within this turn, and nothing else can end a job before its first poll.
    const refusal = await Promise.race([result, nextTurn()]);
    if (refusal) {
      this.drop(id);
      message.respond(encodeRunResult(refusal));
      return;
    }
    message.respond(ACCEPTED);
    this.responder.waitFor(this.finish(id, followed, attempt, result));
  }

  /** An ordinary call is followed only from the moment that its handler needs the router. */
  private async serveCall(
    message: Incoming,
    id: string,
    attempt: Attempt,
    run: RunAttempt,
  ): Promise<void> {
    const needsRouter = once(attempt, 'change').then(() => undefined);
    const result = run(attempt);
    const early = await Promise.race([result, needsRouter]);
    if (early) return this.delivery.deliver(message, attempt.request, early);
    const followed = this.follow(id, attempt);
    message.respond(ACCEPTED);
    this.responder.waitFor(this.finish(id, followed, attempt, result));
  }

  private follow(id: string, attempt: Attempt): FollowedAttempt {
    const followed = new FollowedAttempt(this.connection, attemptSubject(this.domain, id), attempt);
    this.followed.set(id, followed);
    return followed;
  }

  private async finish(
    id: string,
    followed: FollowedAttempt,
    attempt: Attempt,
    pending: Promise<RunResult>,
  ): Promise<void> {
    try {
      const result = await pending;
      const isStored = await followed.end(result);
      // The subject stays meanwhile, so that a router which comes back still finds the result.
      if (!isStored && !attempt.canBeHandedOn) {
        await this.delivery.reportLate(attempt.request, result);
      }
    } finally {
      this.ended.set(id, true);
      this.drop(id);
    }
  }

  private drop(id: string): void {
    this.followed.get(id)?.close();
    this.followed.delete(id);
  }
}
