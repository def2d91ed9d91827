import type { Contract, Step } from '../contract.js';
import { quoteAll } from '../messages.js';
import { stepsOf } from '../pipeline/called-skills.js';
import type { Entry } from '../reading/entry.js';
import { compact, readList, readText } from '../reading/values.js';

/** A step of a pipeline, or one item of a step that has `for_each`. */
export interface StepPlace {
  step: string;
  item?: number;
}

const PLACE = {
  pattern: /^(\w+)(?:\[(\d{1,3})\])?$/,
  cure: "Write a step's id, such as hotel, or one of its items, such as seats[0].",
};

/** The step that a case makes fail. */
export function readFailure(entry: Entry, contract: Contract): StepPlace | undefined {
  const steps = stepsOf(contract).filter((step) => 'skill' in step || 'approve' in step);
  const { step, item } = readPlace(entry, steps) ?? {};
  if (!step) return undefined;
  if (item !== undefined && 'skill' in step && step.optional) {
    entry.refuse(`cannot be one item of an optional step. Write ${step.id} to fail them all.`);
  }
  return compact({ step: step.id, item });
}

/** Steps as a reply names them in `undone` and `not_undone`. */
export function readStepNames(entry: Entry, contract: Contract): string[] | undefined {
  if (!entry.given) return undefined;
  const steps = stepsOf(contract).filter((step) => 'skill' in step);
  return readList(entry, (each) => readPlace(each, steps)?.text);
}

function readPlace(
  entry: Entry,
  steps: Step[],
): { text: string; step: Step; item?: number } | undefined {
  const text = readText(entry, PLACE);
  if (text === undefined) return undefined;
  const [, id, item] = PLACE.pattern.exec(text) ?? [];
  const step = steps.find((each) => each.id === id);
  if (steps.length === 0) {
    entry.refuse('is only for a skill with `steps:`.');
  } else if (!step) {
    entry.refuse(`cannot be ${text}. Choose from ${quoteAll(steps.map((each) => each.id))}.`);
  } else if (item !== undefined && !('for_each' in step)) {
    entry.refuse(`names an item, but the step has no \`for_each\`. Write ${step.id}.`);
  } else {
    return { text, step, item: item === undefined ? undefined : Number(item) };
  }
  return undefined;
}
