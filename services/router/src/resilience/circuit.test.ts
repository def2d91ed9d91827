import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import type { Verdict } from '#protocol';
import { Circuit } from './circuit.js';

let circuit: Circuit;

beforeEach(() => {
  jest.useFakeTimers();
  circuit = new Circuit(5000, () => undefined);
});

afterEach(() => {
  circuit.dispose();
  jest.useRealTimers();
});

/** Whether the last of the calls was let through. */
async function call(verdict: Verdict, times = 1, isRetry = false) {
  let allowed = false;
  for (let i = 0; i < times; i++) {
    const passage = circuit.enter(isRetry);
    allowed = passage.allowed;
    if (passage.allowed) await passage.report(verdict);
  }
  return allowed;
}

async function halfOpen() {
  await call('faulty', 10);
  jest.advanceTimersByTime(5000);
}

test('ten faults open it, and it says when to come back', async () => {
  expect(await call('faulty', 10)).toBe(true);
  jest.advanceTimersByTime(2000);
  expect(circuit.enter(false)).toEqual({ allowed: false, retry_after_ms: 3000 });
});

test('one call does not open it, however often it is retried', async () => {
  await call('faulty');
  expect(await call('faulty', 20, true)).toBe(true);
});

test('calls that say nothing about the skill neither open it nor dilute its faults', async () => {
  await call('excused', 50);
  expect(await call('unreachable', 50)).toBe(true);
  expect(await call('faulty', 11)).toBe(false);
});

test('half open, it lets one probe through at a time', async () => {
  await halfOpen();
  expect([circuit.enter(false).allowed, circuit.enter(false).allowed]).toEqual([true, false]);
});

test('an excused probe decides nothing', async () => {
  await halfOpen();
  await call('excused');
  expect(await call('faulty')).toBe(true);
  expect(await call('answered')).toBe(false);
});

test('a call from before it opened is not taken for the probe', async () => {
  const straggler = circuit.enter(false);
  await halfOpen();
  if (straggler.allowed) await straggler.report('answered');
  expect([circuit.enter(false).allowed, circuit.enter(false).allowed]).toEqual([true, false]);
});

test('once closed again, one more fault does not open it', async () => {
  await halfOpen();
  await call('answered');
  expect(await call('faulty', 2)).toBe(true);
});

test('answers from before the first fault dilute it, until they are twenty seconds old', async () => {
  await call('answered', 30);
  jest.advanceTimersByTime(14_000);
  expect(await call('faulty', 20)).toBe(true);
  jest.advanceTimersByTime(6000);
  expect(await call('faulty', 2)).toBe(false);
});

test('answers that are older than that do not', async () => {
  await call('answered', 30);
  jest.advanceTimersByTime(20_000);
  expect(await call('faulty', 11)).toBe(false);
});

test('it runs a timer only while a fault is recent', async () => {
  await call('answered', 5);
  expect(jest.getTimerCount()).toBe(0);
  await call('faulty');
  expect(jest.getTimerCount()).toBe(1);
  jest.advanceTimersByTime(21_000);
  await call('answered');
  expect(jest.getTimerCount()).toBe(0);
});
