import type { Problem } from './contract.js';

/** The registry reads a skill again, so its warnings repeat most of the publisher's own. */
export function mergeProblems(own: Problem[], more: Problem[]): Problem[] {
  const told = new Set(own.map(({ message }) => message));
  return [...own, ...more.filter(({ message }) => !told.has(message))];
}
