import {
  type CallStep,
  type Expression,
  type Mapping,
  parseCondition,
  parseMapping,
  type Pipeline,
} from '#contract';
import { memoize } from '../memoize.js';

export interface PlannedStep extends Omit<CallStep, 'input' | 'if'> {
  input: Mapping;
  condition?: Expression;
}

export interface Plan {
  stages: PlannedStep[][];
  result: Mapping;
}

/** Expressions are parsed on first use, and dropped with the catalog's entry. */
export const planOf = memoize(({ stages, result }: Pipeline): Plan => ({
  stages: stages.map((stage) => stage.filter((step) => 'skill' in step).map(planStep)),
  result: parseMapping(result),
}));

function planStep({ input, if: condition, ...step }: CallStep): PlannedStep {
  return {
    ...step,
    input: parseMapping(input),
    condition: condition === undefined ? undefined : parseCondition(condition),
  };
}
