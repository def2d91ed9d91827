import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { AddressCounts } from './address-counts.js';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

test('an address that has had its share waits for the rest of its minute', () => {
  const counts = new AddressCounts(2);
  counts.add('192.0.2.1');
  expect([counts.isAnyFull, counts.waitMs('192.0.2.1')]).toEqual([false, 0]);
  vi.advanceTimersByTime(10_000);
  counts.add('192.0.2.1');
  expect([counts.isAnyFull, counts.waitMs('192.0.2.1')]).toEqual([true, 50_000]);
  vi.advanceTimersByTime(50_000);
  counts.add('192.0.2.1');
  expect([counts.isAnyFull, counts.waitMs('192.0.2.1')]).toEqual([false, 0]);
});

test.each([
  ['192.0.2.1', '::ffff:192.0.2.1', true],
  ['192.0.2.1', '192.0.2.2', false],
  ['2001:db8::1', '2001:db8::ffff:2', true],
  ['2001:db8::1', '2001:db8:0:1::1', false],
])('%s and %s share a count: %s', (first, second, isShared) => {
  const counts = new AddressCounts(1);
  counts.add(first);
  expect(counts.waitMs(second) > 0).toBe(isShared);
});
