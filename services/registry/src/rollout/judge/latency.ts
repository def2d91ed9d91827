import type { Evidence, EvidenceWindow, Tally } from '#protocol';
import { compare, type Comparison, isSignificantlyWorse, FEWEST_LIVE_CALLS } from './comparison.js';
import { milliseconds, share } from './format.js';
import { type Finding, hold, rollback } from './judgement.js';
import { rateOf } from './statistics.js';
import { answersIn, p95Of, slowCallsIn, TAIL } from './tallies.js';

const TIMES_LIVE = 1.1;
const SHARE_OF_TIMEOUT = 0.8;
/** A busy machine delays a process by tens of milliseconds, which dwarfs 10% of a quick skill. */
const ALLOWANCE_MS = 100;
/** A cold start or a stall delays every call in flight: one event, not so many pieces of evidence. */
const FORGIVEN_CALLS = 50;
const WARM_UP_MS = 5000;

interface LatencyComparison extends Comparison {
  limitMs: number;
  liveP95: number | undefined;
}

export function findSlowness(evidence: Evidence, timeoutMs: number): Finding | undefined {
  const { step, recent, baseline } = evidence;
  // Whether it is still slow is told by its latest calls, so none of them may be from its warm-up.
  if (Date.parse(recent[10].since) - Date.parse(step.since) < WARM_UP_MS) return undefined;

  for (const window of [step, recent[1000]]) {
    const comparison = compareLatency(window, baseline, timeoutMs);
    const { bad, calls } = comparison.canary;
    const isStillSlow = slowCallsIn(recent[10].canary, comparison.limitMs).bad > 0;
    if (bad <= FORGIVEN_CALLS || !isStillSlow) continue;
    const canary = { bad: bad - FORGIVEN_CALLS, calls: calls - FORGIVEN_CALLS };
    if (isSignificantlyWorse({ ...comparison, canary }, evidence)) {
      return rollback('slow', describe(comparison));
    }
  }
  return undefined;
}

export function findLatencyDoubt(evidence: Evidence, timeoutMs: number): Finding | undefined {
  const comparison = compareLatency(evidence.recent[1000], evidence.baseline, timeoutMs);
  if (rateOf(comparison.canary) <= TAIL) return undefined;
  return (comparison.liveP95 ?? 0) > comparison.limitMs
    ? hold('outage', `${describe(comparison)} Both are too near the timeout.`)
    : hold('in_doubt', `${describe(comparison)} That may yet be chance, or a cold start.`);
}

/** A p95 is past a limit when over 5% of calls are, so latency is judged as one more rate. */
function compareLatency(
  window: EvidenceWindow,
  baseline: Tally,
  timeoutMs: number,
): LatencyComparison {
  const liveP95 = reliableP95(window.live) ?? reliableP95(window.live, baseline);
  const nearLive =
    liveP95 === undefined ? Infinity : Math.max(TIMES_LIVE * liveP95, liveP95 + ALLOWANCE_MS);
  const limitMs = Math.min(nearLive, SHARE_OF_TIMEOUT * timeoutMs);
  const measure = {
    sample: (tally: Tally) => slowCallsIn(tally, limitMs),
    limit: () => TAIL,
    assumedLiveRate: TAIL,
  };
  return { ...compare(measure, window, baseline), limitMs, liveP95 };
}

function reliableP95(...tallies: Tally[]): number | undefined {
  const answers = tallies.reduce((sum, tally) => sum + answersIn(tally), 0);
  return answers >= FEWEST_LIVE_CALLS ? p95Of(...tallies) : undefined;
}

function describe({ window, canary, limitMs, liveP95 }: LatencyComparison): string {
  const live = liveP95 === undefined ? 'not known' : milliseconds(liveP95);
  return (
    `The canary's p95 is ${milliseconds(p95Of(window.canary) ?? 0)}, and the live version's is ` +
    `${live}. ${share(canary)} took longer than the limit of ${milliseconds(limitMs)}.`
  );
}
