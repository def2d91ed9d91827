import { Injectable } from '@nestjs/common';
import { deliver, NatsChannel, type Outgoing } from '#client/delivery';
import {
  type ControlOperation,
  fateOf,
  type OutputOf,
  type Reply,
  type RequestOf,
  type SpanEnd,
} from '#protocol';
import { isControlOperation, OPERATIONS } from '#protocol/operations';
import { Broker, Tracing } from '#service-kit';

/** Long enough to ride out a switch to another broker node, short enough to count as "at once". */
export const PATIENCE_MS = 500;

/** Passes a request on as any NATS client would send it. The other services decide what a key may do. */
@Injectable()
export class Forwarder {
  private readonly channel: NatsChannel;

  constructor(
    broker: Broker,
    private readonly tracing: Tracing,
  ) {
    this.channel = new NatsChannel(broker.connection, broker.requester);
  }

  forward(request: Outgoing): Promise<Reply<unknown>> {
    const { tracer } = this.tracing;
    if (!tracer || isControlOperation(request.address)) return this.deliver(request);
    return tracer.span(
      'forward',
      { kind: 'server', parent: request.headers.traceparent },
      (traceparent) => this.deliver({ ...request, headers: { ...request.headers, traceparent } }),
      describeReply,
    );
  }

  /** A request that the gateway words itself, with a visitor's key or with none. */
  ask<Name extends ControlOperation>(
    address: Name,
    request: RequestOf<Name>,
    authorization?: string,
  ): Promise<Reply<OutputOf<Name>>> {
    const outgoing = { address, headers: { authorization }, body: JSON.stringify(request) };
    return this.deliver(outgoing) as Promise<Reply<OutputOf<Name>>>;
  }

  private deliver(request: Outgoing): Promise<Reply<unknown>> {
    const { address, headers } = request;
    const isHarmless = isControlOperation(address) && OPERATIONS[address].repeatable;
    const hasKey = !isControlOperation(address) && headers.idempotencyKey !== undefined;
    return deliver(this.channel, request, {
      timeoutMs: headers.timeoutMs === undefined ? undefined : Number(headers.timeoutMs),
      repeatable: isHarmless || hasKey,
      mayWrite: !isHarmless,
      patienceMs: PATIENCE_MS,
    });
  }
}

function describeReply(reply: Reply<unknown>): SpanEnd {
  const error = reply.ok ? undefined : reply.error;
  return {
    attributes: { 'skillbus.outcome': error?.code ?? 'ok' },
    error: fateOf(error) === 'failed' ? error?.code : undefined,
  };
}
