import type { CallStep, Contract, SkillCall, Step } from '../contract.js';

/** A skill that is no pipeline has none. */
export function stepsOf({ implementation }: Pick<Contract, 'implementation'>): Step[] {
  return implementation.kind === 'steps' ? implementation.stages.flat() : [];
}

export function callStepsOf(contract: Pick<Contract, 'implementation'>): CallStep[] {
  return stepsOf(contract).filter((step) => 'skill' in step);
}

/** The step's own call, and then its undo. */
export function callsOf(step: CallStep): SkillCall[] {
  return step.undo ? [step, step.undo] : [step];
}

/** The skills of its steps and of their undos. */
export function stepSkillsOf(contract: Contract): string[] {
  return callStepsOf(contract)
    .flatMap(callsOf)
    .map(({ skill }) => skill);
}

/** The skills that the mesh may call in answering this one: its steps and its fallbacks. */
export function skillsCalledBy(contract: Contract): string[] {
  const fallbacks = contract.fallback.flatMap((each) => (each.kind === 'skill' ? each.skill : []));
  return [...stepSkillsOf(contract), ...fallbacks];
}
