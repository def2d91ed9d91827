import { createHistogram } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Call, inputFor, noteFor, type Output } from './workload.js';

export type Pace =
  /** Each reply starts the next call. */
  | { inFlight: number }
  /** Calls start on time, whether or not earlier ones have been answered. */
  | { perSecond: number };

export interface Load {
  pace: Pace;
  seconds: number;
  inputBytes: number;
}

export interface Served {
  calls: number;
  /** Only at a fixed rate. They are not among `calls`, and the percentiles take them as slowest. */
  failed: number;
  seconds: number;
  p50Ms: number;
  p99Ms: number;
}

/** No two calls of one caller have the same input. */
let serial = 0;

/**
 * Throws if a call comes back with another call's output, or fails. At a fixed rate failures are
 * counted instead, as a system that stalls for a moment is right to shed what piles up.
 */
export async function apply(call: Call, { pace, seconds, inputBytes }: Load): Promise<Served> {
  const note = noteFor(inputBytes);
  const microseconds = createHistogram();
  let failed = 0;
  const callDueAt = async (due: number): Promise<void> => {
    const input = inputFor(serial++, note);
    let output: Output;
    try {
      output = await call(input);
    } catch (error) {
      if ('inFlight' in pace) throw error;
      failed++;
      return;
    }
    if (output.order_id !== input.order_id || output.note !== note || output.status !== 'shipped') {
      throw new Error('A call got the wrong output.');
    }
    microseconds.record(Math.ceil((performance.now() - due) * 1000));
  };

  const started = performance.now();
  const until = started + seconds * 1000;
  if ('inFlight' in pace) await keepInFlight(pace.inFlight, until, callDueAt);
  else await keepRate(pace.perSecond, until, callDueAt);

  const percentileMs = (percent: number): number => {
    const amongAnswered = percent * (1 + failed / microseconds.count);
    return amongAnswered <= 100 ? microseconds.percentile(amongAnswered) / 1000 : Infinity;
  };
  return {
    calls: microseconds.count,
    failed,
    seconds: (performance.now() - started) / 1000,
    p50Ms: percentileMs(50),
    p99Ms: percentileMs(99),
  };
}

type TimedCall = (due: number) => Promise<void>;

async function keepInFlight(count: number, until: number, call: TimedCall): Promise<void> {
  const callInTurn = async (): Promise<void> => {
    while (performance.now() < until) await call(performance.now());
  };
  await Promise.all(Array.from({ length: count }, callInTurn));
}

/** A call is timed from when it was due, so a caller that falls behind hides no delay. */
async function keepRate(perSecond: number, until: number, call: TimedCall): Promise<void> {
  const unanswered = new Set<Promise<void>>();
  for (let due = performance.now(); due < until; due += 1000 / perSecond) {
    while (performance.now() < due) await sleep(1);
    const answered: Promise<void> = call(due).then(() => void unanswered.delete(answered));
    unanswered.add(answered);
  }
  await Promise.all(unanswered);
}
