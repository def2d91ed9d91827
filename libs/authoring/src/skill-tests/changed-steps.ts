// The mesh has no hooks for tests. A test changes the contracts in its own mesh instead.
import { type CallStep, type Contract, type Step, withoutBraces } from '#contract';
import { sourceOf } from '../source-of.js';
import type { TestCase } from './test-case.js';

/** It refuses every input, so a step that calls it fails for good, and has no effect. */
export const FAILING_SKILL = sourceOf('failed_by_the_test', {
  'SKILL.md': '---\ninput_schema: false\n---\nStands in for a step that a test makes fail.\n',
});

/** The contract as a test runs it: with no sleeps, and with the call that `fail` names failing. */
export function withTestSteps(contract: Contract, fail?: TestCase['fail']): Contract {
  const { implementation } = contract;
  if (implementation.kind !== 'steps') return contract;
  const stages = implementation.stages
    .map((stage) => stage.map(skippingSleep))
    .flatMap((stage) => (fail ? failingIn(stage, fail) : [stage]));
  return { ...contract, implementation: { ...implementation, stages } };
}

function skippingSleep(step: Step): Step {
  return 'sleep_ms' in step ? { ...step, if: '`false`' } : step;
}

/** To fail one item, the step keeps the items before it, and a new step after it gets that item. */
function failingIn(stage: Step[], { step: id, item }: NonNullable<TestCase['fail']>): Step[][] {
  const step = stage.find((each) => each.id === id);
  if (!step || !('skill' in step)) return [stage];
  const replacedBy = (other: Step): Step[] => stage.map((each) => (each === step ? other : each));
  if (item === undefined || step.for_each === undefined) return [replacedBy(failing(step))];

  const list = `(${withoutBraces(step.for_each)})`;
  const one = { id: `${id}_item_${item}`, for_each: `${list}[${item}:${item + 1}]` };
  return [replacedBy({ ...step, for_each: `${list}[:${item}]` }), [{ ...failing(step), ...one }]];
}

function failing({ version, undo, ...step }: CallStep): CallStep {
  return { ...step, skill: FAILING_SKILL.folder };
}
