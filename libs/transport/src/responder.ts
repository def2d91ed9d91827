import { randomUUID } from 'node:crypto';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import type { NatsConnection, Subscription } from '@nats-io/transport-node';
import { heartbeatSubject, meshError, type ServiceName } from '#protocol';
import { BATCH_HEADER } from './batch-format.js';
import { InFlightSet } from './in-flight/index.js';
import { IncomingBatch } from './incoming-batch.js';
import { type Incoming, incomingFrom } from './incoming.js';
import { HEARTBEAT_HEADER, HEARTBEAT_INTERVAL_MS, type Requester } from './requester.js';

const DRAIN_TIMEOUT_MS = 2000;
/**
 * A large batch gets its own turn of the event loop, so that the next service can work on it while
 * this one begins another. Small batches that are read together share a turn, and are merged.
 */
const LARGE_BATCH = 16;
/** The caller chooses its inbox, which becomes part of a subject, so it is checked. */
const INBOX = /^_INBOX[\w-]{0,64}(\.[\w-]{1,96}){1,4}$/;

export type RequestHandler = (request: Incoming) => Promise<void> | void;

interface ActiveRequest {
  ended: Promise<unknown>;
  sendHeartbeat(): void;
}

/** The serving side of `Requester`: it unpacks batches, sends heartbeats and drains on shutdown. */
export class Responder {
  private readonly subscriptions = new Set<Subscription>();
  private readonly inFlight = new InFlightSet<ActiveRequest>();
  private readonly heartbeat = setInterval(
    () => this.sendHeartbeats(),
    HEARTBEAT_INTERVAL_MS,
  ).unref();
  private closing?: Promise<void>;

  constructor(
    private readonly service: ServiceName,
    private readonly broker: { connection: NatsConnection; requester: Requester },
    private readonly log: { error(labels: object, message: string): void },
  ) {}

  /**
   * Serves a subject, shared with this service's other replicas, until the returned function is
   * called. While `handle` runs, the requester gets heartbeats and `close` waits.
   * With `broadcast`, every replica gets each request.
   */
  serve(subject: string, handle: RequestHandler, { broadcast = false } = {}): () => Promise<void> {
    const subscription = this.broker.connection.subscribe(subject, {
      queue: broadcast ? undefined : this.service,
      callback: (error, message) => {
        if (error) this.log.error({ err: error, subject }, 'A subscription failed');
        // Without a reply subject nobody could learn the outcome, so nothing is done.
        else if (message.reply) this.accept(incomingFrom(message), handle);
      },
    });
    this.subscriptions.add(subscription);
    return () => this.drain(subscription);
  }

  /** Makes `close` wait for work that goes on after its request was answered. */
  waitFor(work: Promise<void>): void {
    const ended = work.catch((err: unknown) =>
      this.log.error({ err }, 'Could not finish a request'),
    );
    this.track({ ended, sendHeartbeat: () => undefined });
  }

  /** Takes no more requests and finishes those that it has. It may be called twice. */
  close(): Promise<void> {
    return (this.closing ??= (async () => {
      await Promise.all([...this.subscriptions].map((subscription) => this.drain(subscription)));
      // A request in flight may still add work with `waitFor`.
      while (this.inFlight.size > 0) {
        await Promise.all(this.inFlight.values().map((work) => work.ended));
      }
      clearInterval(this.heartbeat);
    })());
  }

  private accept(message: Incoming, handle: RequestHandler): void {
    const work =
      message.headers[BATCH_HEADER] === undefined
        ? { ended: this.run(message, handle), sendHeartbeat: () => this.sendHeartbeat(message) }
        : this.runBatch(message, handle);
    if (work) this.track(work);
  }

  private track(work: ActiveRequest): void {
    this.inFlight.add(work);
    void work.ended.then(() => this.inFlight.delete(work));
  }

  private async run(request: Incoming, handle: RequestHandler): Promise<void> {
    try {
      await handle(request);
    } catch (err) {
      this.log.error({ err }, `Could not answer on ${request.subject}`);
    }
  }

  private runBatch(message: Incoming, handle: RequestHandler): ActiveRequest | undefined {
    let batch: IncomingBatch;
    try {
      batch = new IncomingBatch(message, (data) => this.sendHeartbeat(message, data));
    } catch {
      const cause = `The ${BATCH_HEADER} header is for Skillbus's own clients. Leave it out.`;
      const meta = { request_id: randomUUID() };
      message.respond(JSON.stringify({ ok: false, error: meshError('BAD_REQUEST', cause), meta }));
      return undefined;
    }
    const handleAll = async (): Promise<void> => {
      if (batch.requests.length >= LARGE_BATCH) await nextTurn();
      await Promise.all(batch.requests.map((request) => this.run(request, handle)));
      batch.finish();
    };
    return { ended: this.run(message, handleAll), sendHeartbeat: () => batch.sendHeartbeat() };
  }

  private sendHeartbeats(): void {
    for (const work of this.inFlight.values()) work.sendHeartbeat();
  }

  private sendHeartbeat(message: Incoming, data?: Uint8Array): void {
    const inbox = message.headers[HEARTBEAT_HEADER] ?? '';
    if (!this.broker.requester.connected || !INBOX.test(inbox)) return;
    const source = this.service === 'executor' ? 'executor' : 'mesh';
    try {
      this.broker.connection.publish(heartbeatSubject(source, inbox), data);
    } catch (err) {
      this.log.error({ err }, `Could not answer on ${message.subject}`);
    }
  }

  private async drain(subscription: Subscription): Promise<void> {
    if (!this.subscriptions.delete(subscription)) return;
    // Draining needs a round trip to the broker, which may be gone.
    const timeout = sleep(DRAIN_TIMEOUT_MS, undefined, { ref: false });
    await Promise.race([subscription.drain(), timeout]).catch(() => undefined);
  }
}
