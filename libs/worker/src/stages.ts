import type { RunOutcome, RunResult } from '#protocol';
import type { Cancellations } from '#transport/in-flight';
import { AttemptContext } from './attempts/attempt-context.js';
import { Deadline } from './deadline.js';
import { failure } from './failure.js';
import { CallMasker } from './masking/call-masker.js';
import type { SkillMasks } from './masking/skill-masks.js';
import type { Call, Logger, ResolvedSecrets, ResolveSecrets, Run } from './run.js';
import type { ConcurrencyLimiters } from './slots/concurrency-limiters.js';
import type { Stage } from './stack.js';

// Stages add to the call itself. V8 is slow to add a field to a copy.

export type Admitted = Call & Pick<Run, 'slot'>;
type WithSecrets = Admitted & ResolvedSecrets;
type Masked = WithSecrets & Pick<Run, 'log' | 'addSecret' | 'attempt'>;
export type LoggedOutcome = RunOutcome & Pick<RunResult, 'logs'>;

export function takeSlot(
  limiters: ConcurrencyLimiters,
): Stage<Call, RunResult, Admitted, LoggedOutcome> {
  return async (call, next) => {
    const arrivedAt = Date.now();
    const { request, bytes, followed } = call;
    const slot = await limiters.of(request.skill).enter(request, bytes, followed?.stopped);
    const waited = { queued_ms: Date.now() - arrivedAt };
    if (slot.status === 'failed') return Object.assign(slot, waited);
    try {
      return Object.assign(await next(Object.assign(call, { slot })), waited);
    } finally {
      slot.release();
    }
  };
}

export function addSecrets(resolve: ResolveSecrets): Stage<Admitted, LoggedOutcome, WithSecrets> {
  return (call, next) => next(Object.assign(call, resolve(call.request.skill)));
}

export function mask(
  masks: SkillMasks,
  maxOutputBytes: number,
  logger: Logger,
): Stage<WithSecrets, LoggedOutcome, Masked, RunOutcome> {
  return async (call, next) => {
    const masker = new CallMasker(call.request, Object.values(call.secrets), masks, logger);
    const { log, addSecret, logs } = masker;
    const attempt = call.followed && new AttemptContext(call.followed, masker);
    try {
      const outcome = masker.close(
        await next(Object.assign(call, { log, addSecret, attempt })),
        maxOutputBytes,
      );
      return logs.length > 0 ? { ...outcome, logs: [...logs] } : outcome;
    } catch (error) {
      return masker.close(failure('threw', 'maybe', String(error)), maxOutputBytes);
    }
  };
}

export const requireSecrets: Stage<Masked, RunOutcome> = (call, next) =>
  call.missing ? Promise.resolve(failure('cannot_start', 'no', call.missing)) : next(call);

export const startDeadline: Stage<Masked, RunOutcome, Call & Run> = async (call, next) => {
  const deadline = new Deadline(call.request.deadline);
  try {
    return await next(Object.assign(call, { deadline }));
  } finally {
    deadline.clear();
  }
};

export function cancelRead(cancellations: Cancellations): Stage<Call & Run, RunOutcome> {
  return (run, next) => {
    const { cancellable, request_id } = run.request;
    if (!cancellable) return next(run);
    if (cancellations.has(request_id)) return Promise.resolve(failure('expired', 'no'));
    const cancel = (): void => run.deadline.pass();
    return cancellations.during(request_id, cancel, () => next(run));
  };
}
