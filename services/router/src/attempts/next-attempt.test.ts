import { expect, test } from 'vitest';
import { type Failed, refusal } from '../call/outcome.js';
import { nextAttempt } from './next-attempt.js';

const failed = (facts: Partial<Failed>): Failed => ({
  ...refusal('UNAVAILABLE', 'It failed.'),
  remedy: 'retry',
  ...facts,
});

const noExecutor = failed({ verdict: 'unreachable', remedy: 'fallback' });
const busy = failed({ ...refusal('OVERLOADED', 'Busy.'), remedy: 'fallback' });
const died = failed({ ran: 'maybe', verdict: 'lost' });
const handedOn = failed({ ran: 'maybe', verdict: 'excused' });
const threw = failed({ ran: 'yes', verdict: 'faulty' });
const declined = failed({ ran: 'yes', verdict: 'answered', remedy: 'none' });

/** What follows each of many like failures in a row. */
function series(failure: Failed, canMove: boolean): string[] {
  const handler = { failures: 0, losses: 0 };
  return Array.from({ length: 30 }, () => nextAttempt(failure, handler, { canMove, retries: 2 }));
}

test.each([noExecutor, busy])(
  'a job that no executor took waits for as long as it must (%#)',
  (failure) => {
    expect(new Set(series(failure, false))).toEqual(new Set(['wait']));
  },
);

test.each([died, handedOn, threw])('a write that may have run is not run again (%#)', (failure) => {
  expect(series(failure, false)[0]).toBe('none');
});

test.each([
  ['its own failures', threw, 2],
  ['the deaths of its executors', died, 20],
  ['being handed on', handedOn, 30],
  ['a declared error', declined, 0],
])('a job that is safe to repeat runs again after %s', (_, failure, times) => {
  expect(series(failure, true).filter((next) => next === 'again')).toHaveLength(times);
});
