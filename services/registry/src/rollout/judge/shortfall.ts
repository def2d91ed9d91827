import type { Evidence } from '#protocol';
import { count, duration, share } from './format.js';
import { failureLimitOf } from './health.js';
import type { Finding } from './judgement.js';
import { evidenceBelow, rateOf, type Sample } from './statistics.js';
import { callsIn, failuresIn } from './tallies.js';

/** A canary right at the floor passes one step in ten at most, and a worse one far fewer. */
const PROOF = 10;
/** However low the floor: fewer say nothing about a p95 or a rate of declared errors. */
export const FEWEST_CALLS = 100;
/** The longest recent window, which is judged in place of a step that an outage has marked. */
const CALLS_AFTER_OUTAGE = 1000;
const SILENCE_MS = 60_000;

/** Holds a canary that has yet to prove that its health is above the floor. */
export function findShortfall(evidence: Evidence, floor: number): Finding | undefined {
  const calls = callsStillNeeded(evidence, failureLimitOf(floor));
  if (calls === 0) return undefined;

  const gapMs = meanGapMs(evidence);
  const shortfall = gapMs === undefined ? { calls } : { calls, wait_ms: Math.ceil(calls * gapMs) };
  const failures = failuresIn(evidence.step.canary);
  const soFar = failures.calls === 0 ? 'has had no calls' : `has failed ${share(failures)}`;
  const outlook =
    shortfall.wait_ms === undefined
      ? 'but no calls are arriving'
      : `about ${duration(shortfall.wait_ms)} at the current rate`;
  const reason =
    `There is not enough data: the canary ${soFar} in this step. To show a health of ${floor}% ` +
    `it needs ${count(calls, 'more good call')}, ${outlook}.`;
  return { action: 'hold', cause: 'too_few_calls', reason, shortfall };
}

function callsStillNeeded({ step, recent }: Evidence, limit: number): number {
  const needed = goodCallsToProve(failuresIn(step.canary), limit);
  const hadOutage = rateOf(failuresIn(step.live)) > limit;
  if (!hadOutage) return needed;

  if (proves(failuresIn(recent[CALLS_AFTER_OUTAGE].canary), limit)) return 0;
  const cleanWindowProves = proves({ bad: 0, calls: CALLS_AFTER_OUTAGE }, limit);
  return cleanWindowProves ? Math.min(needed, CALLS_AFTER_OUTAGE) : needed;
}

function proves(failures: Sample, limit: number): boolean {
  return failures.calls >= FEWEST_CALLS && evidenceBelow(failures, limit) >= PROOF;
}

function goodCallsToProve({ bad, calls }: Sample, limit: number): number {
  const suffice = (more: number): boolean => proves({ bad, calls: calls + more }, limit);
  if (suffice(0)) return 0;

  let enough = 1;
  while (!suffice(enough)) enough *= 2;
  let tooFew = Math.floor(enough / 2);
  while (enough - tooFew > 1) {
    const middle = Math.floor((enough + tooFew) / 2);
    if (suffice(middle)) enough = middle;
    else tooFew = middle;
  }
  return enough;
}

/** The time between the canary's calls; undefined when none are arriving. */
function meanGapMs({ as_of, last_call_at, recent }: Evidence): number | undefined {
  if (last_call_at === undefined) return undefined;
  const now = Date.parse(as_of);
  const silenceMs = now - Date.parse(last_call_at);
  const lastTenCallsMs = Date.parse(last_call_at) - Date.parse(recent[10].since);
  if (silenceMs > Math.max(SILENCE_MS, lastTenCallsMs)) return undefined;
  return (now - Date.parse(recent[100].since)) / callsIn(recent[100].canary);
}
