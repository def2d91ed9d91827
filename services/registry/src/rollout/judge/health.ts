import type { RolloutPolicy } from '#contract';
import { type Evidence, RECENT_CALLS } from '#protocol';
import { compare, isSignificantlyWorse, type Measure } from './comparison.js';
import { count, percent, share } from './format.js';
import { type Finding, hold, rollback } from './judgement.js';
import { evidenceAbove, rateOf } from './statistics.js';
import { failuresIn } from './tallies.js';

const DEFAULT_FLOORS = [99.5, 99, 98];
/** No number of calls can prove a health of 100%. */
const HIGHEST_FLOOR = 99.99;
/** Against a health of exactly 0%, the ratios of evidence are not defined. */
const LOWEST_FLOOR = 0.01;
/** However low the floor, a canary may fail only this much more of its calls than live does. */
const MARGIN_OVER_LIVE = 0.005;
/** Failures come in clusters, as when a connection drops, so a handful proves nothing. */
const FEWEST_FAILURES = 5;
/** Waiting is cheap, so a hold needs far less evidence than a rollback. */
const DOUBT = 10;

/** In percent. */
export function floorAt(step: number, policy?: RolloutPolicy): number {
  const floors = policy?.floors?.length ? policy.floors : DEFAULT_FLOORS;
  const floor = floors[Math.min(step, floors.length - 1)] ?? HIGHEST_FLOOR;
  return Math.max(LOWEST_FLOOR, Math.min(floor, HIGHEST_FLOOR));
}

export function failureLimitOf(floor: number): number {
  return (100 - floor) / 100;
}

export function findFatalError({ step }: Evidence, policy?: RolloutPolicy): Finding | undefined {
  for (const code of policy?.fatal_errors ?? []) {
    const times = (step.canary.answered[code] ?? 0) + (step.canary.failed[code] ?? 0);
    if (times === 0) continue;
    const reason = `The canary gave ${code} ${count(times, 'time')}; its contract makes that fatal.`;
    return rollback('fatal_error', reason);
  }
  return undefined;
}

export function findHighFailureRate(evidence: Evidence, floor: number): Finding | undefined {
  const floorLimit = failureLimitOf(floor);
  const measure: Measure = {
    sample: failuresIn,
    limit: (liveRate) => Math.min(floorLimit, liveRate + MARGIN_OVER_LIVE),
    assumedLiveRate: floorLimit,
  };
  for (const window of [evidence.step, ...RECENT_CALLS.map((calls) => evidence.recent[calls])]) {
    const comparison = compare(measure, window, evidence.baseline);
    if (comparison.canary.bad < FEWEST_FAILURES || !isSignificantlyWorse(comparison, evidence))
      continue;
    return rollback(
      'unhealthy',
      `The canary failed ${share(comparison.canary)}, where ${percent(comparison.limit)} is ` +
        `allowed. Meanwhile the live version failed ${share(failuresIn(window.live))}.`,
      window.since,
    );
  }
  return undefined;
}

/** Recent health below the floor that is not, or not yet, shown to be the canary's fault. */
export function findHealthDoubt(evidence: Evidence, floor: number): Finding | undefined {
  const limit = failureLimitOf(floor);
  const doubtful = RECENT_CALLS.map((calls) => evidence.recent[calls])
    .map((window) => ({
      since: window.since,
      canary: failuresIn(window.canary),
      live: failuresIn(window.live),
    }))
    .filter(({ canary }) => evidenceAbove(canary, limit) >= DOUBT);
  const shared = doubtful.find(({ live }) => live.bad >= FEWEST_FAILURES && rateOf(live) > limit);
  const shown = shared ?? doubtful[0];
  if (!shown) return undefined;

  const facts = `Of late the canary failed ${share(shown.canary)} and the live version ${share(shown.live)}.`;
  return shared
    ? hold(
        'outage',
        `${facts} Both are below the floor of ${floor}%, as in an upstream outage.`,
        shown.since,
      )
    : hold(
        'in_doubt',
        `${facts} That is below the floor of ${floor}%, but may yet be chance.`,
        shown.since,
      );
}
