import { pause } from '#service-kit';
import type { JobCall } from '../call/call.js';
import type { JobSteps } from '../pipelines/job-steps.js';
import { failedStep, stopForSize } from '../pipelines/step-failure.js';
import type { JobTimers } from '../runs/job-timers.js';
import { type HandlerRecord, isFinished, isWait, type StepRecord } from '../runs/run-record.js';
import { combineWaits } from '../runs/waits.js';
import {
  answerWith,
  type HandlerStep,
  type Invocation,
  type InvocationAnswer,
  readInvocation,
} from './handler-steps.js';

/** A timer cannot be set for much longer. */
const LONGEST_PAUSE_MS = 24 * 60 * 60 * 1000;

interface Context {
  steps: JobSteps;
  timers: JobTimers;
  maxPayloadBytes: number;
  mayStart(): boolean;
  /** Aborted when nobody waits for these steps any longer. */
  over: AbortSignal;
}

/** The calls that a job's handler makes with `ctx.invoke`, each as a step on the job's record. */
export class JobInvocations {
  constructor(
    private readonly call: JobCall,
    private readonly attempt: NonNullable<HandlerRecord['attempt']>,
    private readonly context: Context,
  ) {}

  async invoke(invocation: Invocation): Promise<InvocationAnswer | undefined> {
    const { call } = this;
    const { run } = call;
    const limits = {
      stepsSoFar: run.record.steps.length,
      maxPayloadBytes: this.context.maxPayloadBytes,
    };
    const target = readInvocation(call, invocation, limits);
    if ('error' in target) return answerWith(call, { error: target.error });

    const id = (this.attempt.steps[invocation.id] ??= this.idFor(target));
    const step = run.step(id) ?? run.begin({ id, kind: 'call', skill: target.skill });
    if (!isFinished(step) && !(await this.finish(step, target))) return undefined;
    const { output = null, error } = step;
    return answerWith(call, error ? { error: { ...error, retryable: false } } : { output });
  }

  /** A handler that resumes from here will not ask again for the steps whose results it has. */
  markCheckpoint(unanswered: ReadonlySet<number>): void {
    const { run } = this.call;
    for (const [event, id] of Object.entries(this.attempt.steps)) {
      const step = run.step(id);
      if (!step || !isFinished(step) || unanswered.has(Number(event))) continue;
      step.is_checkpointed = true;
      run.dropOutput(step);
      Reflect.deleteProperty(this.attempt.steps, event);
    }
  }

  /** The first like call since the last checkpoint that this attempt has not made yet, or a new one. */
  private idFor({ name }: HandlerStep): string {
    const taken = new Set(Object.values(this.attempt.steps));
    for (let count = 1; ; count++) {
      const id = `${name}.${count}`;
      const earlier = this.call.run.step(id);
      const failedCleanly = earlier?.state === 'failed' && !earlier.wrote;
      if (!taken.has(id) && !earlier?.is_checkpointed && !failedCleanly) return id;
    }
  }

  /** The handler is waiting, so the job waits here and not on a timer. */
  private async finish(step: StepRecord, target: HandlerStep): Promise<boolean> {
    const { call, context } = this;
    const { run } = call;
    for (;;) {
      const end = await context.steps.run(call, step, target, () => context.mayStart());
      if (!isWait(end)) {
        const { outcome, isWrite } = end;
        const wrote = isWrite ? 'yes' : undefined;
        const isKept = run.finish(
          step,
          outcome.ok
            ? { state: 'succeeded', output: outcome.output.value, wrote }
            : failedStep(outcome, isWrite),
        );
        if (!isKept) step.error = stopForSize(step.id).failed.error;
      }
      run.record.wait = combineWaits(run.record.steps.map(({ wait }) => wait));
      // This router keeps the job, so the timer serves only to show it to operators.
      if (run.record.wait?.for === 'settlement') await context.timers.saveWithTimer(run, Infinity);
      else await context.timers.saveWithoutTimer(run);
      if (!isWait(end)) return true;
      if (context.over.aborted) return false;
      await pause(Math.min(LONGEST_PAUSE_MS, end.until - Date.now()), context.over);
    }
  }
}
