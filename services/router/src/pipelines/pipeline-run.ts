import { Evaluator, ExpressionError } from '#contract';
import type { Json, JsonObject } from '#json';
import { Mask, MASKED } from '#masking';
import type { Degradation } from '#protocol';
import type { ValidCall } from '../call/call.js';
import type { Answer, Failed, Outcome } from '../call/outcome.js';
import { Payload } from '../payload.js';
import type { Progress, StepResult } from '../call/pipeline-progress.js';
import { callStep } from './call-step.js';
import type { Plan, PlannedStep } from './plan.js';
import { afterWrites, type Stop, stopAt, stopFor } from './step-failure.js';

/** Together, the steps' outputs must fit in one stored claim. */
const MAX_RESULTS_BYTES = 4 * 1024 * 1024;

export interface RunContext {
  maxPayloadBytes: number;
  deadline: number;
  /** Absent when the run has no claim of its own. `lost` means that another run has taken over. */
  save?: (progress: Progress) => Promise<'saved' | 'lost' | 'unknown'>;
}

/** One run of a pipeline, from its start or from where an earlier run stopped. */
export class PipelineRun {
  private readonly evaluator = new Evaluator();
  private readonly results: Map<string, StepResult>;
  /** The sensitive values that came with the call, and that a resumed run is given again. */
  private readonly given: Mask;
  private mayHaveWritten: boolean;
  private bytes: number;

  constructor(
    private readonly call: ValidCall,
    private readonly context: RunContext,
  ) {
    const earlier = call.progress?.results ?? {};
    this.results = new Map(Object.entries(earlier));
    this.bytes = Buffer.byteLength(JSON.stringify(earlier));
    this.mayHaveWritten = call.progress !== undefined;
    this.given = new Mask(call.mask.values);
    call.mask.add(call.progress?.hidden ?? []);
  }

  async through({ stages, result }: Plan): Promise<Outcome> {
    for (const stage of stages) {
      const stop = await this.runStage(stage.filter(({ id }) => !this.results.has(id)));
      if (stop) return this.failure(stop);
    }
    const mapped = this.evaluate('The result', () => this.evaluator.map(result, this.data()));
    return 'failed' in mapped ? this.failure(mapped) : this.answer(mapped.value);
  }

  /** Every step is waited for, so that the outcome can say what each has done. */
  private async runStage(steps: PlannedStep[]): Promise<Stop | undefined> {
    if (steps.length === 0) return undefined;
    const unsaved = await this.save();
    if (unsaved) return unsaved;

    const data = this.data();
    const ends = await Promise.all(steps.map((step) => this.runStep(step, data)));
    const stops = ends.filter((stop) => stop !== undefined);
    return stops.find(({ isFinal }) => !isFinal) ?? stops[0];
  }

  private async runStep(step: PlannedStep, data: JsonObject): Promise<Stop | undefined> {
    const { id, condition } = step;
    const input = this.evaluate(`The input of the step ${id}`, () => {
      const isWanted = !condition || this.evaluator.holds(condition, data);
      return isWanted ? (this.evaluator.map(step.input, data) ?? {}) : undefined;
    });
    if ('failed' in input) return input;
    if (input.value === undefined) return this.keep(id, { output: null });

    const { outcome, isWrite } = await callStep(
      this.call,
      step,
      input.value,
      this.context.deadline,
    );
    if (isWrite && (outcome.ok || outcome.ran !== 'no')) this.mayHaveWritten = true;
    if (outcome.ok) {
      const { producedAt, fallback } = outcome;
      const output = outcome.output.value;
      const degraded = fallback && degradation(step, fallback.reason, fallback.message);
      return this.keep(id, { output, producedAt, degraded, wrote: isWrite || undefined });
    }
    if (!step.optional) return stopAt(id, outcome, this.call);
    const { code, message } = outcome.error;
    return this.keep(id, { output: null, degraded: degradation(step, code, message) });
  }

  private keep(id: string, result: StepResult): Stop | undefined {
    this.results.set(id, result);
    this.bytes += Buffer.byteLength(JSON.stringify(result));
    if (this.bytes <= MAX_RESULTS_BYTES) return undefined;
    return stopFor('TOO_LARGE', `With the step ${id}, the steps' outputs are over 4 MiB together.`);
  }

  private async save(): Promise<Stop | undefined> {
    const state = (await this.context.save?.(this.progress())) ?? 'saved';
    if (state === 'saved') return undefined;
    if (state === 'lost') this.mayHaveWritten = true;
    return stopFor('UNAVAILABLE', "The pipeline's progress could not be stored in time.");
  }

  private progress(): Progress {
    const { mask, approval } = this.call;
    const learnt = [...mask.values].filter((value) => !this.given.values.has(value));
    const hidden = learnt.flatMap((value) => this.given.text(value).split(MASKED)).filter(Boolean);
    return { results: Object.fromEntries(this.results), hidden, approval };
  }

  private data(): JsonObject {
    const outputs = [...this.results].map(([id, { output }]) => [id, output] as const);
    const { input, user } = this.call;
    return { input, steps: Object.fromEntries(outputs), ...(user !== undefined && { user }) };
  }

  private evaluate(what: string, work: () => Json | undefined): { value?: Json } | Stop {
    try {
      const value = work();
      const { maxPayloadBytes } = this.context;
      if (Buffer.byteLength(JSON.stringify(value ?? null)) <= maxPayloadBytes) return { value };
      return stopFor('TOO_LARGE', `${what} is over the limit of ${maxPayloadBytes} bytes.`);
    } catch (error) {
      if (!(error instanceof ExpressionError)) throw error;
      const message = `${what} could not be worked out.`;
      return stopFor('SKILL_FAILED', message, `${message} ${error.message}`);
    }
  }

  /** It is as degraded as any of its steps, and as old as the oldest. */
  private answer(output: Json = null): Answer {
    const results = [...this.results.values()];
    const fallback = results.find(({ degraded }) => degraded)?.degraded;
    const times = results.flatMap(({ producedAt }) => producedAt ?? []);
    const producedAt = times.length > 0 ? Math.min(...times) : undefined;
    const source = fallback ? 'fallback' : 'live';
    const sensitiveValues = [...this.call.mask.values];
    return { ok: true, output: new Payload(output), source, fallback, producedAt, sensitiveValues };
  }

  private failure(stop: Stop): Failed {
    if (!this.mayHaveWritten) return stop.failed;
    const written = [...this.results].filter(([, { wrote }]) => wrote).map(([id]) => id);
    return afterWrites(stop, written, this.context.save !== undefined);
  }
}

function degradation({ id, skill }: PlannedStep, reason: string, message: string): Degradation {
  return { kind: 'step', step: id, skill, reason, message };
}
