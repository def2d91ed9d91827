import type { CallStep, Step } from '#contract';
import type { Advice, Subject } from './advice.js';

export function* missingUndos({ contract, neighbours }: Subject): Generator<Advice> {
  if (contract.implementation.kind !== 'steps') return;
  const { stages } = contract.implementation;
  const isWrite = ({ skill }: CallStep): boolean =>
    neighbours.some(({ contract: { name, effect } }) => name === skill && effect === 'write');

  for (const [index, stage] of stages.entries()) {
    for (const step of stage) {
      if (!('skill' in step) || step.undo || !isWrite(step)) continue;
      const failing = stages
        .slice(index)
        .flat()
        .find((other) => canFail(other) && (other !== step || step.for_each !== undefined));
      if (!failing) continue;
      const cause = failing === step ? 'a later item' : `the step ${failing.id}`;
      yield {
        at: ['steps', index],
        message: `The step ${step.id} writes and has no \`undo\`, so its effect stays if ${cause} fails. Give it one, or make it the last step.`,
      };
    }
  }
}

/** An approval can be denied. An optional step's failure does not fail the pipeline. */
function canFail(step: Step): boolean {
  return 'skill' in step ? !step.optional : 'approve' in step;
}
