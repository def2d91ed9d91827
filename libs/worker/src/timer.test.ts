import { afterEach, expect, test, vi } from 'vitest';
import { runAt } from './timer.js';

const DAY_MS = 86_400_000;

afterEach(() => void vi.useRealTimers());

test('a timer waits for 30 days, and can be stopped on the last of them', () => {
  vi.useFakeTimers();
  const [kept, stopped] = [vi.fn(), vi.fn()];
  runAt(Date.now() + 30 * DAY_MS, kept);
  const stop = runAt(Date.now() + 30 * DAY_MS, stopped);

  vi.advanceTimersByTime(30 * DAY_MS - 1);
  stop();
  expect(kept).not.toHaveBeenCalled();
  vi.advanceTimersByTime(1);
  expect(kept).toHaveBeenCalledOnce();
  expect(stopped).not.toHaveBeenCalled();
});
