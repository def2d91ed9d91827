import { latencyBucket, latencyBucketEndMs, type Tally, type VersionFigures } from '#protocol';
import { rateOf, type Sample } from './statistics.js';

/** The share of calls that may take longer than the p95. */
export const TAIL = 0.05;

export function answersIn(tally: Tally): number {
  return total(tally.answered);
}

export function callsIn(tally: Tally): number {
  return answersIn(tally) + total(tally.failed);
}

/** Of all calls. */
export function failuresIn(tally: Tally): Sample {
  return { bad: total(tally.failed), calls: callsIn(tally) };
}

/** Of the answered calls. */
export function declaredErrorsIn(tally: Tally): Sample {
  const calls = answersIn(tally);
  return { bad: calls - (tally.answered.ok ?? 0), calls };
}

/** Of the answered calls. Those in the limit's own bucket get the benefit of the doubt. */
export function slowCallsIn(tally: Tally, limitMs: number): Sample {
  const limitBucket = latencyBucket(limitMs);
  let bad = 0;
  for (const [bucket, count] of Object.entries(tally.latency)) {
    if (Number(bucket) > limitBucket) bad += count;
  }
  return { bad, calls: answersIn(tally) };
}

/** Of the answered calls in all the tallies together; undefined if there are none. */
export function p95Of(...tallies: Tally[]): number | undefined {
  const buckets = tallies.flatMap(({ latency }) => Object.entries(latency));
  const slowestFirst = buckets.sort(([first], [second]) => Number(second) - Number(first));
  let tail = TAIL * buckets.reduce((sum, [, count]) => sum + count, 0);
  for (const [bucket, count] of slowestFirst) {
    tail -= count;
    if (tail < 0) return latencyBucketEndMs(Number(bucket));
  }
  return undefined;
}

export function figuresOf(tally: Tally): VersionFigures {
  const failures = failuresIn(tally);
  const p95 = p95Of(tally);
  return {
    calls: failures.calls,
    failed: failures.bad,
    declared_errors: declaredErrorsIn(tally).bad,
    ...(failures.calls > 0 && { health_percent: 100 * (1 - rateOf(failures)) }),
    ...(p95 !== undefined && { p95_ms: Math.round(p95) }),
  };
}

function total(counts: Record<string, number>): number {
  return Object.values(counts).reduce((sum, count) => sum + count, 0);
}
