import { describe, expect, test } from 'vitest';
import { codeOf, type Failed, type Outcome, refusal } from '../call/outcome.js';
import { Payload } from '../payload.js';
import {
  abandoned,
  afterLateResult,
  answerToRepeat,
  type Claim,
  concluded,
  shared,
} from './claim.js';

const running: Claim = {
  state: 'running',
  origin: { request_id: 'first', version: '1.0.0', fingerprint: 'f' },
  input_hash: 'h',
  expires_at: 1000,
};
const paid: Outcome = { ok: true, output: new Payload('paid'), source: 'live' };
const failed = (ran: Failed['ran'], soleAttempt?: string): Failed => ({
  ...refusal('SKILL_FAILED', ''),
  ran,
  soleAttempt,
});
const repeatOf = (claim: Claim | null, now = 0) =>
  claim === null ? 'runs again' : codeOf(answerToRepeat(claim, 'h', now));

test.each([
  ['succeeded', paid, 'ok'],
  ['ran and failed', failed('yes'), 'SKILL_FAILED'],
  ['may have run', failed('maybe'), 'OUTCOME_UNKNOWN'],
  ['did not run', failed('no'), 'runs again'],
])('the repeat of a write that %s', (_, outcome, expected) => {
  expect(repeatOf(concluded(running, outcome))).toBe(expected);
});

test('a claim is in progress until its time is up, and unknown after that', () => {
  expect([repeatOf(running, 999), repeatOf(running, 1000)]).toEqual([
    'IN_PROGRESS',
    'OUTCOME_UNKNOWN',
  ]);
});

test('other input under the same key is a conflict', () => {
  expect(codeOf(answerToRepeat(running, 'other', 0))).toBe('IDEMPOTENCY_CONFLICT');
});

test('a stalled call cannot free the key of a job that another call has stored', () => {
  const claim = shared({ ...running, job: true, run: 'job' });
  expect([concluded(claim, failed('no')), abandoned(claim)]).toEqual([claim, claim]);
});

describe('a late result', () => {
  const unknown = concluded(running, failed('maybe', 'pay#2'))!;

  test('replaces an unknown outcome', () => {
    expect(repeatOf(afterLateResult(unknown, 'pay#2', paid))).toBe('ok');
  });

  test('is not undone by the router that gave up on it', () => {
    const late = afterLateResult(running, 'pay#1', paid)!;
    expect(repeatOf(concluded(late, failed('maybe')))).toBe('ok');
  });

  test('never changes a settled outcome', () => {
    expect(repeatOf(afterLateResult(concluded(running, paid)!, 'pay#1', failed('yes')))).toBe('ok');
  });

  test('frees the key only if it is from the one attempt that was in doubt', () => {
    expect(repeatOf(afterLateResult(unknown, 'pay#2', failed('no')))).toBe('runs again');
    expect(repeatOf(afterLateResult(unknown, 'pay#1', failed('no')))).toBe('OUTCOME_UNKNOWN');
    expect(repeatOf(afterLateResult(running, 'pay#1', failed('no')), 2000)).toBe('OUTCOME_UNKNOWN');
  });
});
