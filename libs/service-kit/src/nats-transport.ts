import type { NatsConnection } from '@nats-io/transport-node';
import { type CustomTransportStrategy, type MessageHandler, Server } from '@nestjs/microservices';
import { isObservable, lastValueFrom } from 'rxjs';
import {
  type ControlOperation,
  meshError,
  type Reply,
  type ServiceName,
  SkillbusError,
  subjectOf,
  traceIdOf,
} from '#protocol';
import { OPERATIONS, subjectsServedBy } from '#protocol/operations';
import { type Incoming, type RequestHandler, Responder } from '#transport';
import type { Broker } from './broker.js';
import type { Logger } from './logger.js';
import { RequestContext } from './request-context.js';

const BROADCASTS = new Set(
  Object.entries(OPERATIONS).flatMap(([name, { broadcast }]) =>
    broadcast ? subjectOf(name as ControlOperation) : [],
  ),
);

/** Gives the JSON of a `Reply`. */
type Replier = (context: RequestContext) => Promise<string>;

/**
 * Serves `@MessagePattern` handlers as plain JSON over NATS request/reply. Nest's own strategy
 * wraps messages in an envelope that other clients do not speak, cannot subscribe at run time,
 * and drops requests when it shuts down.
 */
export class NatsTransport extends Server implements CustomTransportStrategy {
  readonly responder: Responder;
  private readonly repliers = new Map<string, Replier>();

  constructor(
    private readonly service: ServiceName,
    private readonly broker: Broker,
    private readonly log: Logger,
  ) {
    super();
    this.responder = new Responder(service, broker, log);
  }

  listen(done: (error?: unknown) => void): void {
    for (const [subject, handler] of this.messageHandlers) {
      this.replyOn(subject, (context) => replyFrom(handler, context));
    }
    for (const [subject, replier] of this.repliers) {
      this.serve(subject, (message) => this.answer(message, replier));
    }
    this.broker.connection.flush().then(() => done(), done);
  }

  /** Throws if an operation is declared for this service, and none of its controllers serves it. */
  requireHandlers(): void {
    const missing = subjectsServedBy(this.service).filter((subject) => !this.repliers.has(subject));
    if (missing.length === 0) return;
    throw new Error(
      `The ${this.service} service has no handler for ${missing.join(', ')}. Add a method with ` +
        "@Operation or @Internal to a controller that one of the service's modules lists.",
    );
  }

  /** Like `@MessagePattern`, without the cost of Nest's pipeline. Call it before the service starts. */
  replyOn(subject: string, replier: Replier): void {
    this.repliers.set(subject, replier);
  }

  serve(subject: string, handle: RequestHandler): () => Promise<void> {
    return this.responder.serve(subject, handle, { broadcast: BROADCASTS.has(subject) });
  }

  close(): Promise<void> {
    return this.responder.close();
  }

  on(): never {
    throw new Error('This transport emits no events.');
  }

  // eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- Nest's signature
  unwrap<Connection = NatsConnection>(): Connection {
    return this.broker.connection as Connection;
  }

  private async answer(request: Incoming, replier: Replier): Promise<void> {
    const context = new RequestContext(request);
    try {
      request.respond(await replier(context));
    } catch (thrown) {
      const meta = { request_id: context.requestId };
      request.respond(encode({ ok: false, error: this.explain(thrown, context), meta }));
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
}

async function replyFrom(handler: MessageHandler, context: RequestContext): Promise<string> {
  const returned: unknown = await handler(context.body, context);
  const output = isObservable(returned) ? await lastValueFrom(returned) : returned;
  return encode({ ok: true, output, meta: { request_id: context.requestId } });
}

function encode(reply: Reply<unknown>): string {
  return JSON.stringify(reply);
}
