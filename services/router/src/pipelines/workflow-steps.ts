import type { SkillCall } from '#contract';
import type { ApprovalCheck } from '../approvals/approval-check.js';
import type { JobCall } from '../call/call.js';
import { asRefusal, emptyAnswer } from '../call/outcome.js';
import type { JobRules } from '../runs/job-rules.js';
import type { JobRecord, StepRecord, Wait } from '../runs/run-record.js';
import type { StepEnd } from './call-step.js';
import type { JobSteps } from './job-steps.js';
import type { PlannedPause } from './plan.js';
import { failedStep, type Stop } from './step-failure.js';
import type { StepRunner, UndoPreview } from './step-runner.js';
import { notStarted, waitAfterRefusal } from './step-waits.js';

/** The steps of a pipeline that runs as a job. Its first failure is final, and is on its record. */
export class WorkflowSteps implements StepRunner {
  private readonly record: JobRecord;

  constructor(
    private readonly job: JobCall,
    private readonly steps: JobSteps,
    private readonly rules: JobRules,
    private readonly approvals: ApprovalCheck,
  ) {
    this.record = job.run.record;
  }

  get stop(): Stop | undefined {
    const { failure } = this.record;
    return failure && { failed: failure, isFinal: true };
  }

  mayGoOn(): boolean {
    this.record.failure ??= this.rules.reasonToStop(this.record);
    return this.record.failure === undefined;
  }

  fail({ failed }: Stop, step?: StepRecord, end?: StepEnd): void {
    this.record.failure ??= failed;
    if (step && end && !end.outcome.ok) {
      this.job.run.finish(step, failedStep(end.outcome, end.isWrite));
    }
  }

  call(step: StepRecord, target: SkillCall, undo?: UndoPreview): Promise<StepEnd | Wait> {
    return this.steps.run(this.job, step, target, () => this.mayGoOn(), undo);
  }

  async pause(step: StepRecord, planned: PlannedPause, summary: string): Promise<StepEnd | Wait> {
    if (!this.mayGoOn()) return { outcome: notStarted(), isWrite: false };
    if (planned.kind === 'sleep') {
      const { id, started_at: since } = step;
      const until = since + planned.sleep_ms;
      if (Date.now() >= until) return { outcome: emptyAnswer(), isWrite: false };
      return { for: 'sleep', step: id, reason: `The step ${id} sleeps.`, since, until };
    }

    const { by, expires_ms: expiresMs } = planned.approve;
    const request = { step: step.id, by, expiresMs, summary };
    const outcome = await this.approvals.requireForStep(this.job, request).catch(asRefusal);
    const wait = outcome.ok ? undefined : waitAfterRefusal(this.record, step, outcome);
    return wait ?? { outcome, isWrite: false };
  }
}
