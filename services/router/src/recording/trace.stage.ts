import { Injectable } from '@nestjs/common';
import { fateOf, type SpanEnd } from '#protocol';
import { Tracing } from '#service-kit';
import type { AnyCall, Call, ValidCall } from '../call/call.js';
import { codeOf, type Outcome } from '../call/outcome.js';
import type { Handler, Stage } from '../call/stage.js';

/** A span for a whole call: a caller's, or one that the mesh makes on the way. */
@Injectable()
export class TraceCall implements Stage<Call> {
  constructor(private readonly tracing: Tracing) {}

  handle(call: Call, next: Handler<Call>): Promise<Outcome> {
    const { tracer } = this.tracing;
    if (!tracer) return next(call);
    return tracer.span(
      'invoke',
      { kind: 'parent' in call ? 'internal' : 'server', parent: call.headers.traceparent },
      (traceparent) => {
        // On the call itself, as inner stages add to it what the span reports.
        call.headers = { ...call.headers, traceparent };
        return next(call);
      },
      (outcome) => describeCall(call, outcome),
    );
  }
}

@Injectable()
export class TraceAttempt implements Stage<ValidCall> {
  constructor(private readonly tracing: Tracing) {}

  handle(call: ValidCall, next: Handler<ValidCall>): Promise<Outcome> {
    const { tracer } = this.tracing;
    if (!tracer) return next(call);
    const { name, version } = call.skill.contract;
    const attributes = {
      'skillbus.skill': name,
      'skillbus.version': version,
      'skillbus.attempt': call.attempts.length + 1,
    };
    return tracer.span(
      `attempt ${name}`,
      { kind: 'client', parent: call.headers.traceparent, attributes },
      (traceparent) => next({ ...call, headers: { ...call.headers, traceparent } }),
      (outcome) => ({
        attributes: { 'skillbus.outcome': codeOf(outcome) },
        error: failureOf(outcome),
      }),
    );
  }
}

function describeCall(call: AnyCall, outcome: Outcome): SpanEnd {
  // Not `call.name`, which is whatever the caller wrote.
  const skill = call.skill?.contract.name;
  return {
    name: skill && `invoke ${skill}`,
    attributes: {
      'skillbus.request_id': call.requestId,
      'skillbus.skill': skill,
      'skillbus.version': (outcome.servedBy ?? call.skill)?.contract.version,
      'skillbus.caller': call.key?.caller.name,
      'skillbus.outcome': codeOf(outcome),
      'skillbus.source': outcome.ok ? outcome.source : undefined,
      'skillbus.degraded': outcome.fallback !== undefined,
    },
    error: failureOf(outcome),
  };
}

/** As in the metrics, a caller's mistake and a declared answer are no failure of the mesh. */
function failureOf(outcome: Outcome): string | undefined {
  return !outcome.ok && fateOf(outcome.error) === 'failed' ? outcome.error.code : undefined;
}
