import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { BatchSize } from './batch-size.js';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function after(perSecond: number, limit = 100): BatchSize {
  const size = new BatchSize({ concurrency: { limit, queue: 0 } });
  for (let answer = 0; answer < perSecond / 10; answer++) size.countAnswer();
  vi.advanceTimersByTime(100);
  return size;
}

describe('BatchSize', () => {
  it.each([
    [0, 1],
    [150, 1],
    [2000, 20],
    [50_000, 50],
  ])('at %i answers a second is %i', (perSecond, size) => {
    expect(after(perSecond).current).toBe(size);
  });

  it('is one for a skill with few slots', () => {
    expect(after(50_000, 3).current).toBe(1);
  });

  it('is one again once the skill has stopped answering', () => {
    const size = after(50_000);
    vi.advanceTimersByTime(200);
    expect(size.current).toBe(1);
  });
});
