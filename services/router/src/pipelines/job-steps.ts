import { Injectable } from '@nestjs/common';
import type { SkillCall } from '#contract';
import { Lifecycle } from '#service-kit';
import { extendCall, isWrite, type JobCall, type ParsedCall } from '../call/call.js';
import { codeOf, emptyAnswer, type Failed, refusal } from '../call/outcome.js';
import { Payload } from '../payload.js';
import { Jobs } from '../runs/jobs.js';
import type { StepRecord, Wait } from '../runs/run-record.js';
import { RunInterrupted } from '../runs/run.js';
import { callStep, maskStepOutcome, newStepCall, type StepEnd } from './call-step.js';
import { type EarlierTry, StepClaims, unknownTry } from './step-claims.js';
import { undoIdOf } from './step-inputs.js';
import type { UndoPreview } from './step-runner.js';
import {
  notStarted,
  waitAfterRefusal,
  waitForRunningStep,
  waitForUnknownStep,
} from './step-waits.js';

/** A write that is cut short has an unknown outcome, so a step may outlast its job's timeout. */
const LEAST_STEP_TIME_MS = 60 * 60 * 1000;
const MAX_RERUNS = 5;
/** A step that is a job is waited for in place for this long, as many end at once. */
const CHILD_WAIT_MS = '1000';

/**
 * Calls one step of a job, so that it takes effect at most once and its end is certain. A step is on
 * the job's record before each try, and its claim then tells any router what became of that try.
 */
@Injectable()
export class JobSteps {
  constructor(
    private readonly claims: StepClaims,
    private readonly jobs: Jobs,
    private readonly lifecycle: Lifecycle,
  ) {}

  /** Once `mayStart` is false, it only finds out what earlier tries did. */
  async run(
    job: JobCall,
    step: StepRecord,
    target: SkillCall,
    mayStart: () => boolean,
    undo?: UndoPreview,
  ): Promise<StepEnd | Wait> {
    const callOf = (): ParsedCall => stepCallOf(job, step, target);
    const { tried_at } = step;
    let end: EarlierTry | undefined;
    if (tried_at !== undefined && step.state !== 'waiting') {
      end = await this.claims.lookUp(callOf(), tried_at);
      if (!end && step.in_doubt && step.state === 'unknown') end = unknownTry();
      if (end && isUnknown(end)) end = reconsider(step, end, mayStart);
    }
    if (!end && undo && !step.is_cleared && mayStart()) end = await clear(job, step, undo);
    end ??= mayStart() ? await this.try(job, step, callOf) : withoutEffect(notStarted());

    if (!end.outcome.ok && hadNoEffect(end)) {
      const wait = mayStart() && waitAfterRefusal(job.run.record, step, end.outcome);
      if (wait) return wait;
      if (step.tried_at !== undefined && isWrite(job)) end = await this.giveUp(step, callOf(), end);
    }
    return (await this.waitFor(job, step, end, mayStart)) ?? end;
  }

  private async try(job: JobCall, step: StepRecord, callOf: () => ParsedCall): Promise<StepEnd> {
    // A caller is waiting for a short one, so that is finished first.
    if (this.lifecycle.stopping.aborted && !job.run.record.is_short) {
      throw new RunInterrupted('stopping');
    }
    Object.assign(step, { state: 'running', tried_at: Date.now() });
    await job.run.save();
    return callStep(callOf());
  }

  private async giveUp(step: StepRecord, call: ParsedCall, end: StepEnd): Promise<EarlierTry> {
    return (await this.claims.close(call)) ?? (step.in_doubt ? unknownTry() : end);
  }

  private async waitFor(
    job: JobCall,
    step: StepRecord,
    end: EarlierTry,
    mayStart: () => boolean,
  ): Promise<Wait | undefined> {
    const { outcome } = end;
    if (outcome.isUnfinishedJob && outcome.jobId && !mayStart()) {
      await this.jobs.cancel(outcome.jobId, job.key.caller);
    }
    if (isUnderWay(end)) return waitForRunningStep(step, outcome.jobId);
    return isUnknown(end) ? waitForUnknownStep(step, mayRerun(step, end) && mayStart()) : undefined;
  }
}

function stepCallOf(job: JobCall, step: StepRecord, target: SkillCall): ParsedCall {
  const { id, generation } = step;
  const { record } = job.run;
  const deadline = Math.max(record.expires_at, Date.now() + LEAST_STEP_TIME_MS);
  const call = newStepCall(job, { ...target, id, generation }, deadline);
  call.headers = { ...call.headers, waitMs: CHILD_WAIT_MS };
  const undo = step.kind === 'undo' ? 'run' : undefined;
  return extendCall(call, { jobId: record.is_short ? undefined : record.id, undo });
}

/** Takes an undo through the checks that it will later skip. Gives its refusal, if there is one. */
async function clear(
  job: JobCall,
  step: StepRecord,
  undo: UndoPreview,
): Promise<StepEnd | undefined> {
  const { input, unknownFields } = undo;
  const call = stepCallOf(job, { ...step, id: undoIdOf(step.id) }, undo);
  const checked = await job.runNested(extendCall(call, { undo: 'check', input, unknownFields }));
  const outcome = maskStepOutcome(call, checked);
  if (outcome.ok) {
    Object.assign(step, { is_cleared: true, approval_id: undefined });
    return undefined;
  }
  const message = `Its undo, ${undo.skill}, would not be allowed to run. ${outcome.error.message}`;
  return withoutEffect({ ...outcome, error: { ...outcome.error, message } });
}

/** What to make of an unknown outcome. Undefined means that the step is to be tried again. */
function reconsider(
  step: StepRecord,
  end: EarlierTry,
  mayStart: () => boolean,
): EarlierTry | undefined {
  const { settlement, generation = 0, reruns = 0 } = step;
  if (settlement) {
    Object.assign(step, { settlement: undefined, in_doubt: undefined, wait: undefined });
    if (settlement.outcome === 'done') {
      const output = new Payload(settlement.output ?? null);
      return { outcome: { ...emptyAnswer(), output }, isWrite: true };
    }
    // The old claim stays unknown, so the step moves on to a new one.
    Object.assign(step, { generation: generation + 1, state: 'waiting' });
    if (settlement.outcome === 'retry') return undefined;
    return withoutEffect(refusal('SKILL_FAILED', 'An operator found that it did not take effect.'));
  }
  if (!mayRerun(step, end) || !mayStart()) return end;
  Object.assign(step, { reruns: reruns + 1, state: 'waiting' });
  if (end.rerun === 'repeat') Object.assign(step, { generation: generation + 1, in_doubt: true });
  return undefined;
}

function mayRerun({ reruns = 0 }: StepRecord, { rerun }: EarlierTry): boolean {
  return rerun !== undefined && reruns < MAX_RERUNS;
}

function withoutEffect(outcome: Failed): StepEnd {
  return { outcome, isWrite: false };
}

function isUnderWay({ outcome }: StepEnd): boolean {
  return outcome.isUnfinishedJob === true || codeOf(outcome) === 'IN_PROGRESS';
}

function isUnknown(end: StepEnd): boolean {
  return end.isWrite && !end.outcome.ok && end.outcome.ran === 'maybe' && !isUnderWay(end);
}

/** A job that has ended is not tried again, since its key would only give the same reply. */
function hadNoEffect(end: StepEnd): boolean {
  const { outcome, isWrite: wrote } = end;
  if (outcome.ok || outcome.jobId !== undefined || isUnderWay(end)) return false;
  return outcome.ran === 'no' || !wrote;
}
