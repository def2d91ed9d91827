import type { Contract } from '../contract.js';

/** The skills that the mesh may call in answering this one: its steps and its fallbacks. */
export function skillsCalledBy({ implementation, fallback }: Contract): string[] {
  const steps = implementation.kind === 'steps' ? implementation.stages.flat() : [];
  const fallbacks = fallback.filter((each) => each.kind === 'skill');
  return [...steps, ...fallbacks].map(({ skill }) => skill);
}
