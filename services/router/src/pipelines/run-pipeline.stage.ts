import { Injectable } from '@nestjs/common';
import type { Pipeline } from '#contract';
import { requirePermissionsFor } from '#mesh-state';
import { isJobCall, isWrite, stepDepthOf, type ValidCall } from '../call/call.js';
import { asRefusal, type Outcome } from '../call/outcome.js';
import type { Handler, Stage } from '../call/stage.js';
import { RouterConfig } from '../router.config.js';
import { isWait } from '../runs/run-record.js';
import { newRunRecord, Run, RunInterrupted } from '../runs/run.js';
import { SkillDirectory } from '../skills/skill-directory.js';
import { PipelineRun } from './pipeline-run.js';
import { type Plan, planOf } from './plan.js';
import { ShortSteps } from './short-steps.js';
import { type Stop, stopAt, stopFor } from './step-failure.js';
import { Workflows } from './workflows.js';

/** With a limit on the steps of each level, this also bounds the calls that one call can become. */
const MAX_NESTED_PIPELINES = 2;

/** Runs `steps:` skills. They need no executor: each step is a call like any other. */
@Injectable()
export class RunPipeline implements Stage<ValidCall> {
  constructor(
    private readonly directory: SkillDirectory,
    private readonly workflows: Workflows,
    private readonly config: RouterConfig,
  ) {}

  handle(call: ValidCall, next: Handler<ValidCall>): Promise<Outcome> {
    const { implementation } = call.skill.contract;
    return implementation.kind === 'steps' ? this.run(call, implementation) : next(call);
  }

  private async run(call: ValidCall, pipeline: Pipeline): Promise<Outcome> {
    call.mask.add(call.skill.redactInput(call.input).hidden);
    if (stepDepthOf(call) >= MAX_NESTED_PIPELINES) {
      const rule = `Pipelines nest ${MAX_NESTED_PIPELINES} deep at most, and ${call.name} is deeper.`;
      return stopFor('SKILL_FAILED', rule).failed;
    }
    const plan = planOf(pipeline);
    const isNewWrite = isWrite(call) && !call.run?.hasBegun;
    const refused = isNewWrite && (await this.checkStepsAllowed(call, plan));
    if (refused) return refused.failed;
    return isJobCall(call) ? this.workflows.advance(call, plan) : this.runShort(call, plan);
  }

  private async runShort(call: ValidCall, plan: Plan): Promise<Outcome> {
    const run = call.run ?? new Run(newRunRecord(call.requestId));
    run.record.approval = call.approval;
    run.shareMask(call.mask, call.mask.values);
    const steps = new ShortSteps(call, run);
    try {
      const end = await new PipelineRun(call, run, steps, this.config.maxPayloadBytes).through(
        plan,
      );
      if (isWait(end)) return steps.pause();
      return 'failed' in end ? steps.failure(end) : end;
    } catch (error) {
      if (!(error instanceof RunInterrupted)) throw error;
      const message = "The pipeline's progress could not be stored in time.";
      return steps.failure(stopFor('UNAVAILABLE', message));
    }
  }

  /** If a step is sure to be refused, the pipeline fails before its first write. */
  private async checkStepsAllowed(call: ValidCall, { stages }: Plan): Promise<Stop | undefined> {
    for (const step of stages.flat()) {
      if (step.kind !== 'call' || step.condition || step.optional || step.items) continue;
      try {
        const { skill } = await this.directory.resolve(call.key, step.skill, {
          range: step.version,
          isNested: true,
        });
        requirePermissionsFor(skill.contract, call.key);
      } catch (error) {
        return stopAt(step.id, asRefusal(error), call);
      }
    }
    return undefined;
  }
}
