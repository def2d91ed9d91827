import type { Evidence } from '#protocol';
import { compare, type Comparison, isSignificantlyWorse, type Measure } from './comparison.js';
import { percent, share } from './format.js';
import { type Finding, hold, rollback } from './judgement.js';
import { rateOf } from './statistics.js';
import { declaredErrorsIn } from './tallies.js';

/** Wide, because each user stays on one version, so the two are not asked quite the same things. */
const MARGIN_OVER_LIVE = 0.1;
/** One caller who asks for a missing order again and again is no reason to roll back. */
const FEWEST_ERRORS = 20;

const DECLARED_ERRORS: Measure = {
  sample: declaredErrorsIn,
  limit: (liveRate) => liveRate + MARGIN_OVER_LIVE,
  assumedLiveRate: 0.5,
};

export function findDeclaredErrors(evidence: Evidence): Finding | undefined {
  const { step, recent, baseline } = evidence;
  const failure = [step, recent[100], recent[1000]]
    .map((window) => compare(DECLARED_ERRORS, window, baseline))
    .find((found) => found.canary.bad >= FEWEST_ERRORS && isSignificantlyWorse(found, evidence));
  return failure && rollback('declared_errors', describe(failure), failure.window.since);
}

export function findDeclaredErrorDoubt({ recent, baseline }: Evidence): Finding | undefined {
  const comparison = compare(DECLARED_ERRORS, recent[1000], baseline);
  if (rateOf(comparison.canary) <= comparison.limit) return undefined;
  return hold(
    'in_doubt',
    `${describe(comparison)} That may yet be chance.`,
    comparison.window.since,
  );
}

function describe({ canary, limit, window }: Comparison): string {
  return (
    `The canary answered ${share(canary)} with a declared error, where ${percent(limit)} is ` +
    `allowed. Meanwhile the live version did so for ${share(declaredErrorsIn(window.live))}.`
  );
}
