import { expect, it } from 'vitest';
import fc from 'fast-check';
import {
  type AdminRecord,
  type AuditFilter,
  type AuditRecord,
  type CallRecord,
  FAILED_VERDICTS,
  VERDICTS,
} from '#protocol';
import type { Connection } from '../database/schema.js';
import { MOST_PASSED_OVER } from '../reading/load-page.js';
import { searchRecords } from '../reading/search.js';
import { callRecord, idsOf } from '../testing/records.js';
import { store, testDatabase, usageOf } from '../testing/test-database.js';
import { evidenceFor } from './evidence.js';
import { countableSince, MINUTE } from './slots.js';
import { figuresOfMany, repliesOverTime } from './traffic.js';

const SKILL = 'get_order';
const FATES = ['answered', 'degraded', 'refused', 'failed'] as const;
const NOW = Date.now();

const maybe = <Value>(value: fc.Arbitrary<Value>, freq = 4) =>
  fc.option(value, { nil: undefined, freq });
const anyVersion = fc.constantFrom('1.0.0', '1.1.0');
const anyCode = fc.constantFrom(
  ...['TIMEOUT', 'CIRCUIT_OPEN', 'INVALID_INPUT', 'INVALID_OUTPUT', 'TOO_LARGE'],
  ...['SKILL_NOT_FOUND', 'APPROVAL_REQUIRED', 'NO_SUCH_ORDER'],
);
const anyEnding = fc.oneof(
  fc.constant({ outcome: 'ok' }),
  anyCode.map((reason) => ({ outcome: 'ok', fallback: { reason } }) as Partial<CallRecord>),
  fc.record({ code: anyCode, message: fc.constant(''), retryable: fc.boolean() }).map((error) => ({
    outcome: error.code,
    error,
  })),
);
const anyAttempt = fc.record({
  version: anyVersion,
  outcome: fc.oneof(fc.constant('ok'), anyCode),
  verdict: fc.constantFrom(...VERDICTS),
  duration_ms: fc.constant(1),
});
const anyCall = fc
  .tuple(
    fc.record({
      at: fc.nat(30 * MINUTE).map((age) => new Date(NOW - age).toISOString()),
      kind: fc.constantFrom('reply', 'reply', 'reply', 'step', 'late', 'shadow', 'intent'),
      skill: fc.constantFrom(SKILL, SKILL, SKILL, 'other'),
      version: maybe(anyVersion),
      caller: maybe(fc.constantFrom('a', 'b').map((id) => ({ id, name: 'namesake' }))),
      repeat_of: fc.constantFrom(undefined, undefined, undefined, 'earlier'),
      attempts: fc.array(anyAttempt, { maxLength: 3 }),
    }),
    anyEnding,
  )
  .map(([fields, ending]) => callRecord({ ...fields, ...ending }));

async function found(database: Connection, filter: AuditFilter): Promise<CallRecord[]> {
  return (await searchRecords(database, filter, 1000)).records as CallRecord[];
}

const sum = (counts: number[]) => counts.reduce((total, count) => total + count, 0);
const percent = (some: number, all: number) =>
  all === 0 ? undefined : Math.round((10_000 * some) / all) / 100;

/** Holds for any calls, counted from any moment among them. */
function always(
  check: (database: Connection, asked: number) => Promise<void>,
): () => Promise<void> {
  const calls = fc.array(anyCall, { minLength: 20, maxLength: 80 });
  const property = fc.asyncProperty(calls, fc.nat(30 * MINUTE), async (records, age) => {
    const database = await testDatabase();
    await store(database, records);
    await check(database, NOW - age);
  });
  return () => fc.assert(property, { seed: 1, numRuns: 30 });
}

it(
  "finds the very calls behind each of a skill's counts",
  always(async (database, asked) => {
    const start = countableSince(asked, NOW);
    const since = new Date(start).toISOString();
    const count = async (filter: AuditFilter) =>
      (await found(database, { skill: SKILL, since, ...filter })).length;

    const usage = await usageOf(database, SKILL, asked);
    const calls = await count({ counted_as: 'call' });
    expect(usage.calls).toBe(calls);
    expect((await figuresOfMany(database, [SKILL], start))(SKILL).calls).toBe(calls);
    for (const { code, calls } of usage.top_errors) {
      expect(await count({ counted_error: code })).toBe(calls);
    }
    for (const { caller, calls } of usage.top_callers) {
      expect(await count({ counted_as: 'call_or_repeat', caller: caller.id })).toBe(calls);
    }

    const { points } = await repliesOverTime(database, SKILL, start);
    const fates = { answered: 0, degraded: 0, refused: 0, failed: 0 };
    for (const fate of FATES) {
      fates[fate] = await count({ counted_as: fate });
      expect(sum(points.map((point) => point[fate]))).toBe(fates[fate]);
    }
    const served = fates.answered + fates.degraded;
    expect(usage).toMatchObject({
      success_percent: percent(served, served + fates.failed),
      fallback_percent: percent(fates.degraded, served),
      input_violation_percent: percent(await count({ counted_error: 'INVALID_INPUT' }), calls),
    });
  }),
);

it(
  "finds the very calls that hold a canary's failed attempts",
  always(async (database, asked) => {
    const request = { skill: SKILL, canary: '1.1.0', live: '1.0.0' };
    const evidence = await evidenceFor(database, {
      ...request,
      since: new Date(asked).toISOString(),
    });
    for (const { since, canary } of [evidence.step, evidence.recent[10]]) {
      const calls = await found(database, {
        skill: SKILL,
        since,
        attempt_version: '1.1.0',
        attempt_verdicts: [...FAILED_VERDICTS],
      });
      const failures = calls.map(
        ({ attempts }) =>
          attempts.filter(
            ({ version, verdict }) => version === '1.1.0' && FAILED_VERDICTS.includes(verdict),
          ).length,
      );
      expect(failures).not.toContain(0);
      expect(sum(failures)).toBe(sum(Object.values(canary.failed)));
    }
  }),
);

it('lists CIRCUIT_OPEN after the rarer error that caused it', async () => {
  const database = await testDatabase();
  const codes = ['CIRCUIT_OPEN', 'CIRCUIT_OPEN', 'TIMEOUT'];
  await store(
    database,
    codes.map((outcome) => callRecord({ outcome })),
  );
  const { top_errors } = await usageOf(database, SKILL, NOW - MINUTE);
  expect(top_errors.map(({ code }) => code)).toEqual(['TIMEOUT', 'CIRCUIT_OPEN']);
});

it('ends a page after many records that do not match, and goes on from there', async () => {
  const database = await testDatabase();
  const act = (action: string, index: number): AdminRecord => {
    const at = new Date(NOW + index).toISOString();
    return { kind: 'admin', id: String(index), request_id: String(index), at, action, details: {} };
  };
  const change = act('publish', 0);
  const signIns = Array.from({ length: MOST_PASSED_OVER }, (_, index) =>
    act('sessions.open', index + 1),
  );
  await store(database, [change, ...signIns] satisfies AuditRecord[]);

  for (const filter of [{ except_actions: ['sessions.open'] }, { actions: ['publish'] }]) {
    const first = await searchRecords(database, filter, 10);
    expect(first.records).toEqual([]);
    const second = await searchRecords(database, filter, 10, first.cutAt);
    expect(idsOf(second.records)).toEqual([change.id]);
  }
});
