import {
  Evaluator,
  type Expression,
  ExpressionError,
  type Mapping,
  MAX_STEP_ITEMS,
  type SkillCall,
} from '#contract';
import { displayText, type Json, type JsonObject } from '#json';
import type { StepRecord } from '../runs/run-record.js';
import type { PlannedCall, PlannedStep } from './plan.js';
import { type Stop, stopFor } from './step-failure.js';
import type { UndoPreview } from './step-runner.js';

/** Thrown when a pipeline's own expressions fail. */
export class BadExpression extends Error {
  constructor(readonly stop: Stop) {
    super(stop.failed.error.message);
  }
}

/** Works out a pipeline's expressions for one pass through its steps. */
export class StepInputs {
  private readonly evaluator = new Evaluator();

  constructor(private readonly maxPayloadBytes: number) {}

  isWanted(id: string, { condition }: PlannedStep, data: JsonObject): boolean {
    if (!condition) return true;
    return this.evaluate(inputOf(id), () => this.evaluator.holds(condition, data));
  }

  /** A list that is absent counts as empty. */
  items(id: string, expression: Expression, data: JsonObject): Json[] {
    const what = `The for_each of the step ${id}`;
    const items = this.value(what, { kind: 'value', expression }, data) ?? [];
    if (!Array.isArray(items))
      throw new BadExpression(stopFor('SKILL_FAILED', `${what} is not a list.`));
    if (items.length <= MAX_STEP_ITEMS) return items;
    const sizes = `has ${items.length} items, and the limit is ${MAX_STEP_ITEMS}`;
    throw new BadExpression(stopFor('TOO_LARGE', `${what} ${sizes}. Send them in several calls.`));
  }

  call(id: string, { skill, version, input }: PlannedCall, data: JsonObject): SkillCall {
    return { skill, version, input: this.value(inputOf(id), input, data) ?? {} };
  }

  summary(id: string, summary: Mapping, data: JsonObject): string {
    return displayText(this.value(`The summary of the step ${id}`, summary, data) ?? '');
  }

  /** The step has taken effect, so a fault here is kept for the time when the undo is needed. */
  undo(id: string, undo: PlannedCall, data: JsonObject): StepRecord['undo'] {
    try {
      return this.call(undoIdOf(id), undo, data);
    } catch (error) {
      if (!(error instanceof BadExpression)) throw error;
      return { skill: undo.skill, fault: error.message };
    }
  }

  previewUndo(id: string, { skill, version, input }: PlannedCall, data: JsonObject): UndoPreview {
    if (input.kind !== 'map') {
      const known = this.withoutOutput(id, input, data);
      return { skill, version, input: known?.value ?? {}, unknownFields: known ? [] : ['*'] };
    }
    const fields = input.fields.map(([name, field]) => ({
      name,
      known: this.withoutOutput(id, field, data),
    }));
    const given = fields.flatMap(({ name, known }) =>
      known?.value === undefined ? [] : [[name, known.value] as const],
    );
    const unknownFields = fields.filter(({ known }) => !known).map(({ name }) => name);
    return { skill, version, input: Object.fromEntries(given), unknownFields };
  }

  value(what: string, mapping: Mapping, data: JsonObject): Json | undefined {
    const value = this.evaluate(what, () => this.evaluator.map(mapping, data));
    const { maxPayloadBytes } = this;
    if (Buffer.byteLength(JSON.stringify(value ?? null)) <= maxPayloadBytes) return value;
    const message = `${what} is over the limit of ${maxPayloadBytes} bytes.`;
    throw new BadExpression(stopFor('TOO_LARGE', message));
  }

  /** Undefined if working it out reads `output`. */
  private withoutOutput(
    id: string,
    mapping: Mapping,
    data: JsonObject,
  ): { value?: Json } | undefined {
    const seen = { output: false };
    const watched = {
      ...data,
      get output(): null {
        seen.output = true;
        return null;
      },
    };
    try {
      const value = this.value(inputOf(undoIdOf(id)), mapping, watched);
      return seen.output ? undefined : { value };
    } catch (error) {
      if (!seen.output) throw error;
      return undefined;
    }
  }

  private evaluate<Value>(what: string, work: () => Value): Value {
    try {
      return work();
    } catch (error) {
      if (!(error instanceof ExpressionError)) throw error;
      const message = `${what} could not be worked out.`;
      throw new BadExpression(stopFor('SKILL_FAILED', message, `${message} ${error.message}`));
    }
  }
}

export function undoIdOf(stepId: string): string {
  return `${stepId}.undo`;
}

function inputOf(id: string): string {
  return `The input of the step ${id}`;
}
