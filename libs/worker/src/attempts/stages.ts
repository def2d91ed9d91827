import { EventEmitter } from 'node:events';
import type { RunOutcome } from '#protocol';
import type { StopReason } from '../deadline.js';
import { failure, stoppedBeforeStart } from '../failure.js';
import type { Call, Run } from '../run.js';
import { ConcurrencyLimiter } from '../slots/concurrency-limiter.js';
import type { Handler, Stage } from '../stack.js';
import type { Admitted, LoggedOutcome } from '../stages.js';
import { runAt } from '../timer.js';
import type { Attempt } from './attempt.js';

/** The jobs of all skills that have handlers share `limit` slots, fairly among their callers. */
export function limitHandlerJobs(limit = Infinity): Stage<Admitted, LoggedOutcome> {
  // Each skill's own slots bound the jobs that wait here.
  const limiter = new ConcurrencyLimiter({ limit, queue: Infinity }, new EventEmitter());
  const inSlot: Stage<Admitted, LoggedOutcome> = async (call, next) => {
    const slot = await limiter.enter(call.request, 0, call.followed?.stopped);
    if (slot.status === 'failed') return slot;
    return next(call).finally(() => slot.release());
  };
  return (call, next) => {
    const { job, skill } = call.request;
    return job && !skill.http && !skill.mcp ? inSlot(call, next) : next(call);
  };
}

/** A job goes on only once a router has stored that it may have run. */
export const startJob: Stage<Admitted, LoggedOutcome> = (call, next) =>
  call.followed?.hasStarted === false ? whenStarted(call.followed, call, next) : next(call);

async function whenStarted(
  attempt: Attempt,
  call: Admitted,
  next: Handler<Admitted, LoggedOutcome>,
): Promise<LoggedOutcome> {
  const clearTimer = runAt(call.request.deadline, () => attempt.stop('timed_out'));
  await attempt.start();
  clearTimer();
  return attempt.hasStarted ? next(call) : stoppedBeforeStart(attempt.stopped);
}

/** Stops a followed attempt by making its deadline pass early. */
export const stopAttempt: Stage<Call & Run, RunOutcome> = (run, next) =>
  run.followed ? untilStopped(run.followed, run, next) : next(run);

async function untilStopped(
  attempt: Attempt,
  run: Call & Run,
  next: Handler<Call & Run, RunOutcome>,
): Promise<RunOutcome> {
  const { stopped } = attempt;
  const { deadline } = run;
  if (stopped.aborted) return stoppedBeforeStart(stopped);
  stopped.addEventListener('abort', () => deadline.pass(stopped.reason as StopReason));
  // A handler that is stopped early may still save a checkpoint, or finish a step.
  deadline.onPass(() => {
    if (deadline.reason === 'timed_out') attempt.refuseEvents();
  });

  const outcome = await next(run);
  const failed = outcome.status === 'failed' ? outcome : undefined;
  switch (deadline.reason) {
    case 'cancelled':
      return failed ? failure('cancelled', failed.ran, failed.diagnosis) : outcome;
    case 'handed_on':
      // What a handler returns on seeing its signal may be only part of the answer.
      return failure('handed_on', failed?.ran === 'no' ? 'no' : 'maybe');
    default:
      return outcome;
  }
}
