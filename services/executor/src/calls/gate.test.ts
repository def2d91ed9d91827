import { afterEach, beforeEach, describe, expect, jest, test } from '@jest/globals';
import { type Admission, Gate, MAX_QUEUED_BYTES, type Slot } from './gate.js';

let depth = 0;

function gateOf(limit: number, queue: number): Gate {
  return new Gate({ limit, queue }, { inc: () => depth++, dec: () => depth-- });
}

function enter(gate: Gate, timeoutMs = 10_000, bytes = 1): Admission | Promise<Admission> {
  return gate.enter(Date.now() + timeoutMs, bytes);
}

beforeEach(() => {
  depth = 0;
  jest.useFakeTimers();
});
afterEach(() => void jest.useRealTimers());

describe('Gate', () => {
  test('queues up to its bound, in order, and refuses the excess at once', async () => {
    const gate = gateOf(1, 2);
    const [running, first] = [enter(gate) as Slot, enter(gate), enter(gate)];
    expect(enter(gate)).toMatchObject({ reason: 'overloaded', ran: 'no' });

    running.release();
    expect(await first).toMatchObject({ status: 'admitted' });
    expect(depth).toBe(1);
  });

  test('bounds its queue in bytes', () => {
    const gate = gateOf(1, 100);
    void enter(gate);
    void enter(gate, 10_000, MAX_QUEUED_BYTES);
    expect(enter(gate)).toMatchObject({ reason: 'overloaded' });
  });

  test('never starts a call whose deadline has passed, and says so at the deadline', async () => {
    const gate = gateOf(1, 1);
    expect(enter(gate, 0)).toMatchObject({ reason: 'expired', ran: 'no' });

    void enter(gate);
    const waiting = enter(gate, 100);
    jest.advanceTimersByTime(100);
    expect(await waiting).toMatchObject({ reason: 'expired', ran: 'no' });
    expect(depth).toBe(0);
  });

  test('refuses a call that would wait too long, but never one that finds a free slot', async () => {
    const gate = gateOf(1, 10);
    const slow = enter(gate) as Slot;
    const waiting = enter(gate, 1500);
    jest.advanceTimersByTime(1000);
    slow.release();

    expect(await waiting).toMatchObject({ reason: 'overloaded' });
    expect(enter(gate, 10)).toMatchObject({ status: 'admitted' });
    expect(enter(gate, 1500)).toMatchObject({ reason: 'overloaded', retry_after_ms: 1000 });
  });

  test('does not take a cold start for slowness', () => {
    const gate = gateOf(1, 10);
    const cold = enter(gate) as Slot;
    jest.advanceTimersByTime(1000);
    cold.restartClock();
    cold.release();

    void enter(gate);
    expect(enter(gate, 100)).toBeInstanceOf(Promise);
  });

  test('finishes nearly all that it can in time at ten times its capacity', async () => {
    const gate = gateOf(2, 1000);
    let inTime = 0;
    const call = async (serviceMs: number) => {
      const deadline = Date.now() + 500;
      const slot = await gate.enter(deadline, 1);
      if (slot.status === 'failed') return;
      setTimeout(() => {
        if (Date.now() <= deadline) inTime++;
        slot.release();
      }, serviceMs);
    };

    // Two slots of 100 ms on average serve 100 calls in these 5 s.
    for (let sent = 0; sent < 1000; sent++) {
      void call(70 + ((sent * 37) % 61));
      await jest.advanceTimersByTimeAsync(5);
    }
    expect(inTime).toBeGreaterThan(90);
  });
});
