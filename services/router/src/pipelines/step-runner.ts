import type { SkillCall } from '#contract';
import type { StepRecord, Wait } from '../runs/run-record.js';
import type { StepEnd } from './call-step.js';
import type { PlannedPause } from './plan.js';
import type { Stop } from './step-failure.js';

/** An undo as it is known before its step has run. */
export interface UndoPreview extends SkillCall {
  /** The fields of the input that depend on the step's output, and are left out. */
  unknownFields: string[];
}

/** What differs between a pipeline that its caller waits for, and one that the mesh drives. */
export interface StepRunner {
  /** Why the run has failed, if it has. */
  readonly stop: Stop | undefined;
  /** Whether a further step may begin. If not, `stop` says why. */
  mayGoOn(): boolean;
  fail(stop: Stop, step?: StepRecord, end?: StepEnd): void;
  call(step: StepRecord, target: SkillCall, undo?: UndoPreview): Promise<StepEnd | Wait>;
  pause(step: StepRecord, planned: PlannedPause, summary: string): Promise<StepEnd | Wait>;
}
