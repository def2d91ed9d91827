import type { Msg, NatsConnection, Subscription } from '@nats-io/transport-node';
import { type CustomTransportStrategy, type MessageHandler, Server } from '@nestjs/microservices';
import { isObservable, lastValueFrom } from 'rxjs';
import {
  heartbeatSubject,
  meshError,
  type Reply,
  type ServiceName,
  SkillbusError,
  traceIdOf,
} from '#protocol';
import { HEARTBEAT_HEADER, HEARTBEAT_INTERVAL_MS } from '#requester';
import type { Broker } from './broker.js';
import type { Logger } from './logger.js';
import { readHeaders, RequestContext } from './request-context.js';
import { within } from './time.js';

const DRAIN_TIMEOUT_MS = 2000;
/** A caller writes it, and it goes into a subject. */
const INBOX = /^_INBOX[\w-]{0,64}(\.[\w-]{1,96}){1,4}$/;

type RequestHandler = (message: Msg) => Promise<void> | void;

/** Pass to `@MessagePattern` when the handler returns a whole reply, not only its output. */
export const WHOLE_REPLY = { wholeReply: true };

/**
 * Serves `@MessagePattern` handlers as plain JSON over NATS request/reply. Nest's own strategy
 * wraps messages in an envelope that other clients do not speak, cannot subscribe at run time,
 * and drops requests when it shuts down.
 */
export class NatsTransport extends Server implements CustomTransportStrategy {
  private readonly subscriptions = new Set<Subscription>();
  private readonly inFlight = new Map<Msg, Promise<void>>();
  private readonly heartbeat = setInterval(() => this.beat(), HEARTBEAT_INTERVAL_MS).unref();
  private closing?: Promise<void>;

  constructor(
    private readonly service: ServiceName,
    private readonly broker: Broker,
    private readonly log: Logger,
  ) {
    super();
  }

  listen(done: (error?: unknown) => void): void {
    for (const [subject, handler] of this.messageHandlers) {
      this.serve(subject, (message) => this.answer(message, handler));
    }
    this.broker.connection.flush().then(() => done(), done);
  }

  /**
   * Takes this service's share of a subject until the returned function is called. While `handle`
   * runs, the requester gets heartbeats and shutdown waits.
   */
  serve(subject: string, handle: RequestHandler): () => Promise<void> {
    const subscription = this.broker.connection.subscribe(subject, {
      queue: this.service,
      callback: (error, message) => {
        if (error) this.log.error({ err: error, subject }, 'A subscription failed');
        // Without a reply subject nobody could learn the outcome, so nothing is done.
        else if (message.reply) this.track(message, handle);
      },
    });
    this.subscriptions.add(subscription);
    return () => this.drain(subscription);
  }

  /** Takes no more requests and finishes those that it has. Nest calls it twice. */
  close(): Promise<void> {
    return (this.closing ??= (async () => {
      await Promise.all([...this.subscriptions].map((subscription) => this.drain(subscription)));
      await Promise.all(this.inFlight.values());
      clearInterval(this.heartbeat);
    })());
  }

  on(): never {
    throw new Error('This transport emits no events.');
  }

  // eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- Nest's signature
  unwrap<Connection = NatsConnection>(): Connection {
    return this.broker.connection as Connection;
  }

  private track(message: Msg, handle: RequestHandler): void {
    const work = (async () => handle(message))()
      .catch((err: unknown) => this.log.error({ err }, `Could not answer on ${message.subject}`))
      .finally(() => this.inFlight.delete(message));
    this.inFlight.set(message, work);
  }

  private async answer(message: Msg, handler: MessageHandler): Promise<void> {
    const context = new RequestContext(message);
    const meta = { request_id: context.requestId };
    try {
      const returned: unknown = await handler(context.body, context);
      const output = isObservable(returned) ? await lastValueFrom(returned) : returned;
      const reply = handler.extras?.wholeReply ? output : { ok: true, output, meta };
      message.respond(JSON.stringify(reply));
    } catch (thrown) {
      const reply: Reply = { ok: false, error: this.explain(thrown, context), meta };
      message.respond(JSON.stringify(reply));
    }
  }

  private explain(thrown: unknown, context: RequestContext): SkillbusError['body'] {
    if (thrown instanceof SkillbusError) return thrown.body;
    const ids = { request_id: context.requestId, trace_id: traceIdOf(context.headers.traceparent) };
    this.log.error({ err: thrown, ...ids }, `${context.subject} failed`);
    return meshError(
      'UNAVAILABLE',
      `The ${this.service} service could not finish this request. ` +
        'Its log has the cause under this request id. Try again shortly.',
    );
  }

  private beat(): void {
    if (!this.broker.requester.connected) return;
    const source = this.service === 'executor' ? 'executor' : 'mesh';
    for (const message of this.inFlight.keys()) {
      const [inbox = ''] = new Map(readHeaders(message)).get(HEARTBEAT_HEADER) ?? [];
      if (INBOX.test(inbox)) this.broker.connection.publish(heartbeatSubject(source, inbox));
    }
  }

  private async drain(subscription: Subscription): Promise<void> {
    if (!this.subscriptions.delete(subscription)) return;
    // Draining needs a round trip to the broker, which may be gone.
    await within(DRAIN_TIMEOUT_MS, subscription.drain()).catch(() => undefined);
  }
}
