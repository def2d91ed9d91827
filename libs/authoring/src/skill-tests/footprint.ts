import { callStepsOf, type Contract, RAW_SOCKETS, skillsCalledBy, traitsOf } from '#contract';

/** What a call to a skill may touch, through its steps and fallbacks too. */
export interface Footprint {
  hasUpstream: boolean;
  isStubbable: boolean;
  writesFiles: boolean;
  needsSettings: boolean;
  connections: string[];
  /** It may wait for a person. */
  hasJobs: boolean;
  /** A router keeps something of one call that can change the next. */
  leavesRouterState: boolean;
}

export function footprintOf(contract: Contract, all: Contract[]): Footprint {
  const involved = new Set([contract]);
  for (const caller of involved) {
    const called = skillsCalledBy(caller);
    for (const each of all) if (called.includes(each.name)) involved.add(each);
  }
  const some = (test: (each: Contract) => boolean): boolean => [...involved].some(test);
  const isStubbable = !some(
    (each) => !traitsOf(each).stubbable || each.network.includes(RAW_SOCKETS),
  );
  return {
    isStubbable,
    hasUpstream:
      !isStubbable || some((each) => traitsOf(each).hasUpstream || each.network.length > 0),
    writesFiles: some(({ files }) => files.some((path) => path.endsWith(':rw'))),
    needsSettings: some(({ secrets, variables }) => secrets.length + variables.length > 0),
    connections: [...involved].flatMap(({ connection }) => connection ?? []),
    hasJobs: some((each) => each.mode === 'job' || callStepsOf(each).some(({ undo }) => undo)),
    leavesRouterState: some(
      ({ cache, fallback, rate_limit }) =>
        cache !== undefined ||
        fallback.some(({ kind }) => kind === 'cache') ||
        Object.keys(rate_limit).length > 0,
    ),
  };
}
