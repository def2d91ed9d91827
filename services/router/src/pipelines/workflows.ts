import { Injectable } from '@nestjs/common';
import { ApprovalCheck } from '../approvals/approval-check.js';
import type { JobCall } from '../call/call.js';
import type { Outcome } from '../call/outcome.js';
import { RouterConfig } from '../router.config.js';
import { JobRules } from '../runs/job-rules.js';
import { isFinished, isWait, type StepRecord, type Wait } from '../runs/run-record.js';
import { suspend } from '../runs/waits.js';
import { validateOutput } from '../validation/validate-output.stage.js';
import { JobSteps } from './job-steps.js';
import { PipelineRun } from './pipeline-run.js';
import type { Plan } from './plan.js';
import { failedStep } from './step-failure.js';
import { undoIdOf } from './step-inputs.js';
import { withUndoReport } from './undo-report.js';
import { WorkflowSteps } from './workflow-steps.js';

/** Takes a workflow as far as it can go just now: to its end, through its undos, or to a wait. */
@Injectable()
export class Workflows {
  constructor(
    private readonly jobSteps: JobSteps,
    private readonly rules: JobRules,
    private readonly approvals: ApprovalCheck,
    private readonly config: RouterConfig,
  ) {}

  async advance(call: JobCall, plan: Plan): Promise<Outcome> {
    const { run } = call;
    const { record } = run;
    Object.assign(record, { has_begun: true, wait: undefined });
    const steps = new WorkflowSteps(call, this.jobSteps, this.rules, this.approvals);
    // A cancellation is heeded even if no step is left to begin.
    if (record.cancelled_by) steps.mayGoOn();

    const pass = (): ReturnType<PipelineRun['through']> =>
      new PipelineRun(call, run, steps, this.config.maxPayloadBytes).through(plan);
    const failureBefore = record.failure;
    let end = await pass();
    // One step failed while another began to wait, which it now need not.
    if (isWait(end) && record.failure !== failureBefore) end = await pass();
    if (isWait(end)) return suspend(record, end);

    const outcome = 'failed' in end ? end.failed : validateOutput(end, call.skill);
    if (outcome.ok) return outcome;
    record.failure ??= outcome;
    for (const step of record.steps.toReversed()) {
      const wait = await this.undo(call, step);
      if (wait) return suspend(record, wait);
    }
    return withUndoReport(record.failure, record.steps);
  }

  /** If an undo fails for good, those before it still run. */
  private async undo(call: JobCall, { id, undo }: StepRecord): Promise<Wait | undefined> {
    if (!undo) return undefined;
    const { run } = call;
    const step =
      run.step(undoIdOf(id)) ?? run.begin({ id: undoIdOf(id), kind: 'undo', skill: undo.skill });
    if (isFinished(step)) return undefined;
    if ('fault' in undo) {
      run.finish(step, { state: 'failed', error: { code: 'SKILL_FAILED', message: undo.fault } });
      return undefined;
    }
    const end = await this.jobSteps.run(call, step, undo, () => true);
    if (isWait(end)) return end;
    run.finish(step, end.outcome.ok ? { state: 'succeeded' } : failedStep(end.outcome, true));
    return undefined;
  }
}
