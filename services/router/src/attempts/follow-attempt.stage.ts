import { Injectable } from '@nestjs/common';
import { Lifecycle } from '#service-kit';
import { isJobCall, isWrite, type JobCall, type ValidCall } from '../call/call.js';
import { asSentence } from '../call/messages.js';
import { type Failed, isDefinite, type Outcome, refusal, unknownOutcome } from '../call/outcome.js';
import type { Handler, Stage } from '../call/stage.js';
import { JobSteps } from '../pipelines/job-steps.js';
import { withUndoReport } from '../pipelines/undo-report.js';
import { RouterConfig } from '../router.config.js';
import { JobRules } from '../runs/job-rules.js';
import { JobTimers } from '../runs/job-timers.js';
import { isFinished, type Wait } from '../runs/run-record.js';
import { suspend, waitToLookAgain } from '../runs/waits.js';
import { CallAttempt } from './call-attempt.js';
import { JobAttempt } from './job-attempt.js';
import { nextAttempt } from './next-attempt.js';

const PAUSE_WHILE_BUSY_MS = 1000;
const PAUSE_AFTER_FAILURE_MS = 500;

/** Serves a handler while it runs: a job's progress and checkpoints, and any `ctx.invoke`. */
@Injectable()
export class FollowAttempt implements Stage<ValidCall> {
  constructor(
    private readonly steps: JobSteps,
    private readonly rules: JobRules,
    private readonly timers: JobTimers,
    private readonly lifecycle: Lifecycle,
    private readonly config: RouterConfig,
  ) {}

  handle(call: ValidCall, next: Handler<ValidCall>): Promise<Outcome> {
    if (isJobCall(call)) return this.followJob(call, next);
    return call.skill.mayInvoke ? this.followCall(call, next) : next(call);
  }

  private async followCall(call: ValidCall, next: Handler<ValidCall>): Promise<Outcome> {
    const attempt = new CallAttempt(call, this.config.maxPayloadBytes);
    const outcome = await next({ ...call, attempt });
    if (outcome.ok) return { ...outcome, sensitiveValues: [...call.mask.values] };
    // Without a claim, the steps have none either, and another attempt would repeat their writes.
    const isSafe = !attempt.hasWritten || outcome.ran !== 'no' || call.claim !== undefined;
    if (isSafe) return outcome;
    return {
      ...outcome,
      ran: 'maybe',
      remedy: 'none',
      error: unknownOutcome(outcome.error.message),
    };
  }

  private async followJob(call: JobCall, next: Handler<ValidCall>): Promise<Outcome> {
    const { run } = call;
    const earlierWait = run.record.wait;
    run.record.wait = undefined;
    const refused = run.record.handler?.attempt ? undefined : this.rules.reasonToStop(run.record);
    if (refused) return finalFailure(call, refused);

    const { steps, rules, timers, lifecycle, config } = this;
    const { maxPayloadBytes } = config;
    const attempt = new JobAttempt(call, {
      steps,
      rules,
      timers,
      stopping: lifecycle.stopping,
      maxPayloadBytes,
    });
    let outcome: Outcome;
    try {
      // So that a router which takes over finds the attempt, and an earlier router stops following it.
      await run.save();
      outcome = await next({ ...call, attempt });
    } catch (error) {
      await attempt.close(error);
      throw error;
    }
    await attempt.close();
    attempt.handler.attempt = run.record.wait = undefined;
    if (outcome.ok) return outcome;
    if (attempt.isStarted) return this.afterFailure(call, attempt, outcome);
    return this.afterFailure(call, attempt, notStarted(outcome), earlierWait);
  }

  private afterFailure(
    call: JobCall,
    { handler, canMove }: JobAttempt,
    failed: Failed,
    earlierWait?: Wait,
  ): Failed {
    const { record } = call.run;
    if (failed.ran !== 'no' && !isDefinite(failed)) handler.may_have_run = true;
    const next = nextAttempt(failed, handler, { canMove, retries: call.skill.contract.retries });
    const wasStopped =
      next !== 'none' || failed.error.code === 'CALL_CANCELLED' || record.cancelled_by;
    const stop = wasStopped && !isDefinite(failed) && this.rules.reasonToStop(record);
    if (stop) return finalFailure(call, { ...stop, verdict: 'excused', logs: failed.logs });
    if (next === 'none') return finalFailure(call, failed);

    const { code, retry_after_ms = 0 } = failed.error;
    const isBusy = code === 'OVERLOADED';
    const reason =
      next === 'again'
        ? 'An attempt did not finish, so it runs again.'
        : `It waits for an executor ${isBusy ? 'to have room' : 'that has its version'}.`;
    const pause = isBusy ? PAUSE_WHILE_BUSY_MS : PAUSE_AFTER_FAILURE_MS * handler.failures;
    // While it is only busy the pauses stay short, so that the job keeps its place in its lane.
    const earlier = isBusy ? undefined : earlierWait;
    const wait = waitToLookAgain(
      'retry',
      { reason },
      earlier,
      isBusy ? pause : Math.max(pause, retry_after_ms),
    );
    // With its verdict, the attempt is counted, and a job that has not begun can go to another version.
    const { verdict, unserved, diagnosis, logs } = failed;
    return {
      ...suspend(record, wait),
      error: failed.error,
      verdict: isBusy ? undefined : verdict,
      unserved,
      diagnosis,
      logs,
    };
  }
}

/** Whatever became of the executor, the handler was never told to start. */
function notStarted(failed: Failed): Failed {
  if (failed.ran === 'no') return failed;
  const lost = refusal('UNAVAILABLE', 'Its executor stopped answering before the job began.');
  return { ...lost, remedy: 'retry', verdict: 'unreachable' };
}

/** A write's last failure must also account for its earlier attempts, and for its steps. */
function finalFailure(call: JobCall, failed: Failed): Failed {
  const { handler, steps } = call.run.record;
  // A handler that is gone has left these behind.
  for (const step of steps.filter((each) => !isFinished(each))) {
    call.run.finish(step, { state: step.state === 'waiting' ? 'skipped' : 'unknown' });
  }
  if (!isWrite(call)) return failed;
  const cause = `${asSentence(failed.error.message)} It had begun.`;
  const { code } = failed.error;
  const error = { ...unknownOutcome(cause), ...(code === 'CALL_CANCELLED' && { code }) };
  const told: Failed =
    failed.ran === 'no' && handler?.may_have_run ? { ...failed, ran: 'maybe', error } : failed;
  return steps.length > 0 ? withUndoReport(told, steps) : told;
}
