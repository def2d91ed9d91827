import {
  type ApproveStep,
  type CallStep,
  type Expression,
  type Mapping,
  parseCondition,
  parseMapping,
  type Pipeline,
  type SkillCall,
  type SleepStep,
  type Step,
} from '#contract';
import { memoize } from '../memoize.js';

export interface PlannedCall extends Omit<SkillCall, 'input'> {
  input: Mapping;
}

interface Planned {
  id: string;
  condition?: Expression;
}

export interface PlannedCallStep
  extends Planned, PlannedCall, Pick<CallStep, 'optional' | 'max_parallel'> {
  kind: 'call';
  items?: Expression;
  undo?: PlannedCall;
}

export type PlannedPause = Planned &
  (
    | { kind: 'approve'; approve: ApproveStep['approve']; summary: Mapping }
    | { kind: 'sleep'; sleep_ms: SleepStep['sleep_ms'] }
  );

export type PlannedStep = PlannedCallStep | PlannedPause;

export interface Plan {
  stages: PlannedStep[][];
  result: Mapping;
}

/** Expressions are parsed on first use, and dropped with the catalog's entry. */
export const planOf = memoize(({ stages, result }: Pipeline): Plan => ({
  stages: stages.map((stage) => stage.map(planStep)),
  result: parseMapping(result),
}));

function planStep(step: Step): PlannedStep {
  const planned = { id: step.id, condition: expressionOf(step.if) };
  if ('sleep_ms' in step) return { ...planned, kind: 'sleep', sleep_ms: step.sleep_ms };
  if ('approve' in step) {
    const { approve } = step;
    return { ...planned, kind: 'approve', approve, summary: parseMapping(approve.summary) };
  }
  const { optional, max_parallel, for_each, undo } = step;
  return {
    ...planned,
    ...planCall(step),
    kind: 'call',
    optional,
    max_parallel,
    items: expressionOf(for_each),
    undo: undo && planCall(undo),
  };
}

function planCall({ skill, version, input }: SkillCall): PlannedCall {
  return { skill, version, input: parseMapping(input) };
}

function expressionOf(text: string | undefined): Expression | undefined {
  return text === undefined ? undefined : parseCondition(text);
}
