import {
  type Expression,
  type Mapping,
  parseCondition,
  parseMapping,
  type Pipeline,
  type Step,
} from '#contract';

export interface PlannedStep extends Omit<Step, 'input' | 'if'> {
  input: Mapping;
  condition?: Expression;
}

export interface Plan {
  stages: PlannedStep[][];
  result: Mapping;
}

const plans = new WeakMap<Pipeline, Plan>();

/** Expressions are parsed on first use, and dropped with the catalog's entry. */
export function planOf(pipeline: Pipeline): Plan {
  const plan = plans.get(pipeline) ?? {
    stages: pipeline.stages.map((stage) => stage.map(planStep)),
    result: parseMapping(pipeline.result),
  };
  plans.set(pipeline, plan);
  return plan;
}

function planStep({ input, if: condition, ...step }: Step): PlannedStep {
  return {
    ...step,
    input: parseMapping(input),
    condition: condition === undefined ? undefined : parseCondition(condition),
  };
}
