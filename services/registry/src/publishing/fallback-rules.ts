import { type Contract, skillsCalledBy } from '#contract';

/** The versions of a skill that serve now or may yet be rolled out. */
export type ContractsOf = (name: string) => Contract[];

/** Why this contract's fallback skills cannot stand beside the published ones, if they cannot. */
export function problemWithFallbacks(
  contract: Contract,
  contractsOf: ContractsOf,
): string | undefined {
  const cycle = findCycle(contract, contractsOf);
  if (cycle)
    return `These skills would call each other without end: ${cycle.join(' → ')}. Remove one of those fallbacks or steps.`;

  const isWrite = (name: string): boolean => contractsOf(name).some((c) => c.effect === 'write');
  const write = contract.effect === 'read' ? fallbackSkills(contract).find(isWrite) : undefined;
  if (write) return `A read cannot fall back to ${write}, which writes. Name a read instead.`;

  const isJob = (name: string): boolean => contractsOf(name).some((c) => c.mode === 'job');
  const job = fallbackSkills(contract).find(isJob);
  if (job) return `${job} is a job, and a fallback must answer at once. Name an ordinary skill.`;
  return undefined;
}

function findCycle(start: Contract, contractsOf: ContractsOf): string[] | undefined {
  const routes = new Map(skillsCalledBy(start).map((name) => [name, [start.name, name]]));
  // A Map's iterator also visits what is added on the way, which makes this a breadth-first search.
  for (const [name, route] of routes) {
    if (name === start.name) return route;
    for (const next of contractsOf(name).flatMap(skillsCalledBy)) {
      if (!routes.has(next)) routes.set(next, [...route, next]);
    }
  }
  return undefined;
}

function fallbackSkills(contract: Contract): string[] {
  return contract.fallback.flatMap((fallback) => (fallback.kind === 'skill' ? fallback.skill : []));
}
