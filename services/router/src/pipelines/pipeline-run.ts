import type { Json, JsonObject } from '#json';
import type { Degradation } from '#protocol';
import type { ValidCall } from '../call/call.js';
import type { Answer } from '../call/outcome.js';
import { Payload } from '../payload.js';
import { isFinished, isWait, type StepRecord, type Wait } from '../runs/run-record.js';
import type { Run } from '../runs/run.js';
import { combineWaits } from '../runs/waits.js';
import type { StepEnd } from './call-step.js';
import type { Plan, PlannedCallStep, PlannedStep } from './plan.js';
import { failedStep, type Stop, stopAt, stopForSize } from './step-failure.js';
import { BadExpression, StepInputs } from './step-inputs.js';
import type { StepRunner } from './step-runner.js';

type Progress = 'done' | 'stopped' | Wait;

/**
 * One pass through a pipeline. Finished steps are taken from the run's record, so a pass picks up
 * where the last one ended. After a failure it begins no step, but still ends those that have begun.
 */
export class PipelineRun {
  private readonly inputs: StepInputs;
  private readonly outputs = new Map<string, Json>();

  constructor(
    private readonly call: ValidCall,
    private readonly run: Run,
    private readonly steps: StepRunner,
    maxPayloadBytes: number,
  ) {
    this.inputs = new StepInputs(maxPayloadBytes);
  }

  async through({ stages, result }: Plan): Promise<Answer | Stop | Wait> {
    for (const [index, stage] of stages.entries()) {
      if (this.run.isJob()) this.run.record.progress = { fraction: index / stages.length };
      const data = this.data();
      const progress = await together(stage.map((step) => this.runStep(step, data)));
      if (progress === 'stopped') break;
      if (progress !== 'done') return progress;
    }
    if (this.steps.stop) return this.steps.stop;
    try {
      return this.answer(this.inputs.value('The result', result, this.data()));
    } catch (error) {
      if (error instanceof BadExpression) return error.stop;
      throw error;
    }
  }

  private async runStep(step: PlannedStep, data: JsonObject): Promise<Progress> {
    const { id } = step;
    if (step.kind !== 'call' || !step.items) {
      const progress = await this.unlessFaulty(() => this.runOne(id, step, data));
      this.outputs.set(id, this.outputOf(id));
      return progress;
    }
    const { items } = step;
    return this.unlessFaulty(() => this.runEach(step, this.inputs.items(id, items, data), data));
  }

  /** An item that waits keeps its place among those that may run at once. */
  private async runEach(step: PlannedCallStep, items: Json[], data: JsonObject): Promise<Progress> {
    const idOf = (index: number): string => `${step.id}[${index}]`;
    const untaken = items.entries();
    const work = async (): Promise<Progress> => {
      let result: Progress = 'done';
      for (const [index, item] of untaken) {
        const progress = await this.unlessFaulty(() =>
          this.runOne(idOf(index), step, { ...data, item }),
        );
        if (typeof progress === 'object') return progress;
        if (progress === 'stopped') result = progress;
      }
      return result;
    };
    const progress = await together(Array.from({ length: step.max_parallel ?? 1 }, work));
    this.outputs.set(
      step.id,
      items.map((_, index) => this.outputOf(idOf(index))),
    );
    return progress;
  }

  private async runOne(id: string, planned: PlannedStep, data: JsonObject): Promise<Progress> {
    const { run, steps, inputs } = this;
    const earlier = run.step(id);
    if (earlier && isFinished(earlier)) return progressOf(earlier);
    if (!earlier && !steps.mayGoOn()) return 'stopped';

    const begin = (): StepRecord =>
      earlier ??
      run.begin({ id, kind: planned.kind, skill: 'skill' in planned ? planned.skill : undefined });
    if (!earlier && !inputs.isWanted(id, planned, data)) {
      run.finish(begin(), { state: 'skipped' });
      return 'done';
    }

    let step: StepRecord;
    let end: StepEnd | Wait;
    if (planned.kind === 'call') {
      const target = inputs.call(id, planned, data);
      const undo = planned.undo && inputs.previewUndo(id, planned.undo, data);
      end = await steps.call((step = begin()), target, undo);
    } else {
      const summary = planned.kind === 'approve' ? inputs.summary(id, planned.summary, data) : '';
      end = await steps.pause((step = begin()), planned, summary);
    }
    return isWait(end) ? end : this.conclude(step, planned, end, data);
  }

  private conclude(
    step: StepRecord,
    planned: PlannedStep,
    end: StepEnd,
    data: JsonObject,
  ): Progress {
    const { run, steps } = this;
    const { outcome } = end;
    const { optional, undo } =
      planned.kind === 'call' ? planned : { optional: false, undo: undefined };
    if (outcome.ok) {
      const { fallback } = outcome;
      const output = outcome.output.value;
      const isKept = run.finish(step, {
        state: 'succeeded',
        output,
        wrote: end.isWrite ? 'yes' : undefined,
        undo: undo && this.inputs.undo(step.id, undo, { ...data, output }),
        degraded: fallback && degradation(step, fallback.reason, fallback.message),
        produced_at: outcome.producedAt,
      });
      if (!isKept) steps.fail(stopForSize(step.id));
      return isKept ? 'done' : 'stopped';
    }
    if (optional) {
      const degraded = degradation(step, outcome.error.code, outcome.error.message);
      run.finish(step, { ...failedStep(outcome, end.isWrite), degraded });
      return 'done';
    }
    steps.fail(stopAt(step.id, outcome, this.call), step, end);
    return 'stopped';
  }

  private async unlessFaulty(work: () => Promise<Progress>): Promise<Progress> {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof BadExpression)) throw error;
      this.steps.fail(error.stop);
      return 'stopped';
    }
  }

  private outputOf(id: string): Json {
    return this.run.step(id)?.output ?? null;
  }

  private data(): JsonObject {
    const { input, user } = this.call;
    return { input, steps: Object.fromEntries(this.outputs), ...(user !== undefined && { user }) };
  }

  /** It is as degraded as any of its steps, and as old as the oldest. */
  private answer(output: Json = null): Answer {
    const { steps } = this.run.record;
    const fallback = steps.find(({ degraded }) => degraded)?.degraded;
    const times = steps.flatMap(({ produced_at }) => produced_at ?? []);
    const producedAt = times.length > 0 ? Math.min(...times) : undefined;
    const source = fallback ? 'fallback' : 'live';
    const sensitiveValues = [...this.call.mask.values];
    return { ok: true, output: new Payload(output), source, fallback, producedAt, sensitiveValues };
  }
}

/** Every step is waited for, even after an error, so that the record can say what each has done. */
async function together(steps: Promise<Progress>[]): Promise<Progress> {
  await Promise.allSettled(steps);
  const all = await Promise.all(steps);
  const wait = combineWaits(all.filter((progress) => typeof progress === 'object'));
  return wait ?? (all.includes('stopped') ? 'stopped' : 'done');
}

function progressOf({ state, degraded }: StepRecord): Progress {
  return state === 'failed' && !degraded ? 'stopped' : 'done';
}

function degradation({ id, skill }: StepRecord, reason: string, message: string): Degradation {
  return { kind: 'step', step: id, skill, reason, message };
}
