import { afterEach, expect, jest, test } from '@jest/globals';
import { RetryBudget } from './retry-budget.js';

afterEach(() => {
  jest.useRealTimers();
});

test('an outage adds a fifth to the load, and a quiet spell restores the savings', () => {
  jest.useFakeTimers();
  const budget = new RetryBudget();
  let retries = 0;
  for (let call = 0; call < 1000; call++) {
    budget.earn();
    while (budget.spend()) retries++;
  }
  expect(retries).toBeGreaterThan(200);
  expect(retries).toBeLessThanOrEqual(220);

  jest.advanceTimersByTime(60_000);
  expect(Array.from({ length: 30 }, () => budget.spend()).filter(Boolean)).toHaveLength(20);
});
