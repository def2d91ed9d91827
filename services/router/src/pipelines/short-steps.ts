import type { SkillCall } from '#contract';
import type { ValidCall } from '../call/call.js';
import type { Failed } from '../call/outcome.js';
import { waitBeforeWork } from '../call/storage-wait.js';
import { within } from '#service-kit';
import type { StepRecord } from '../runs/run-record.js';
import { type Run, RunInterrupted } from '../runs/run.js';
import { callStep, newStepCall, type StepEnd } from './call-step.js';
import { afterWrites, type Stop } from './step-failure.js';
import type { StepRunner } from './step-runner.js';

/** The steps of a pipeline with no undo. A failure ends it, and its caller may resume it. */
export class ShortSteps implements StepRunner {
  stop: Stop | undefined;
  private readonly deadline: number;
  private mayHaveWritten: boolean;

  constructor(
    private readonly parent: ValidCall,
    private readonly run: Run,
  ) {
    this.deadline = Math.min(parent.deadline, Date.now() + parent.skill.contract.timeout_ms);
    this.mayHaveWritten = run.hasBegun;
  }

  mayGoOn(): boolean {
    return this.stop === undefined;
  }

  /** The step stays unfinished, so that a resumed run calls it again. */
  fail(stop: Stop): void {
    if (!this.stop || (this.stop.isFinal && !stop.isFinal)) this.stop = stop;
  }

  async call({ id }: StepRecord, target: SkillCall): Promise<StepEnd> {
    if (this.run.isStored) await this.save();
    const end = await callStep(newStepCall(this.parent, { id, ...target }, this.deadline));
    if (end.isWrite && (end.outcome.ok || end.outcome.ran !== 'no')) this.mayHaveWritten = true;
    return end;
  }

  pause(): never {
    throw new Error('Only a job has steps that wait.');
  }

  failure(stop: Stop): Failed {
    if (!this.mayHaveWritten) return stop.failed;
    const written = this.run.record.steps
      .filter(({ wrote }) => wrote === 'yes')
      .map(({ id }) => id);
    return afterWrites(stop, written, this.run.isStored);
  }

  private async save(): Promise<void> {
    const saving = this.run.save().then(() => true);
    try {
      if (!(await within(waitBeforeWork(this.parent), saving))) throw new RunInterrupted('unsaved');
    } catch (error) {
      if (error instanceof RunInterrupted && error.reason === 'lost') this.mayHaveWritten = true;
      throw error;
    }
  }
}
