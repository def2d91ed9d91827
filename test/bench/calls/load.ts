import { createHistogram } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Call } from './peers/peer.js';
import { inputFor, noteFor } from './workload.js';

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
  seconds: number;
  p50Ms: number;
  p99Ms: number;
}

/** No two calls of one caller have the same input. */
let serial = 0;

/** Throws if any call fails, or comes back with another call's output. */
export async function apply(call: Call, { pace, seconds, inputBytes }: Load): Promise<Served> {
  const note = noteFor(inputBytes);
  const microseconds = createHistogram();
  const callDueAt = async (due: number): Promise<void> => {
    const input = inputFor(serial++, note);
    const { order_id } = await call(input);
    if (order_id !== input.order_id) throw new Error('A call got the wrong output.');
    microseconds.record(Math.ceil((performance.now() - due) * 1000));
  };

  const started = performance.now();
  const until = started + seconds * 1000;
  if ('inFlight' in pace) await keepInFlight(pace.inFlight, until, callDueAt);
  else await keepRate(pace.perSecond, until, callDueAt);
  return {
    calls: microseconds.count,
    seconds: (performance.now() - started) / 1000,
    p50Ms: microseconds.percentile(50) / 1000,
    p99Ms: microseconds.percentile(99) / 1000,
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
