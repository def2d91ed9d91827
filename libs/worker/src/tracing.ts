import type { RunOutcome, RunResult, Tracer } from '#protocol';
import type { Call, Run } from './run.js';
import type { Stage } from './stack.js';

/** A span for the call's whole time here. */
export function traceCall(tracer?: Tracer): Stage<Call, RunResult> {
  if (!tracer) return (call, next) => next(call);
  return (call, next) =>
    tracer.span(
      `execute ${call.request.skill.name}`,
      { kind: 'server', parent: call.request.traceparent },
      (traceparent) => next({ ...call, request: { ...call.request, traceparent } }),
      (result) => ({ ...errorOf(result), attributes: { 'skillbus.queued_ms': result.queued_ms } }),
    );
}

/** A span for the runner's work. */
export function traceRun(tracer?: Tracer): Stage<Call & Run, RunOutcome> {
  if (!tracer) return (run, next) => next(run);
  return (run, next) => {
    const { skill, traceparent: parent } = run.request;
    const method = skill.http?.method;
    // The URL is left out, as it may hold input and secrets.
    const attributes = { 'http.request.method': method };
    return tracer.span(
      `${method ?? 'run'} ${skill.name}`,
      { kind: method ? 'client' : 'internal', parent, attributes },
      (traceparent) => next({ ...run, request: { ...run.request, traceparent } }),
      errorOf,
    );
  };
}

function errorOf(outcome: RunOutcome): { error?: string } {
  return { error: outcome.status === 'failed' ? outcome.reason : undefined };
}
