import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import {
  type AdminRecord,
  type AuditFilter,
  type AuditRecord,
  type CallRecord,
  MEBIBYTE,
} from '#protocol';
import { sha256 } from '#service-kit';
import { lastPosition, reservePositions } from '../database/positions.js';
import type { Connection, RecordRef } from '../database/schema.js';
import { searchKey } from '../database/search-key.js';
import { indexApprovalUsers } from '../engines/index-approval-users.js';
import { insertRecords } from '../indexing/insert-records.js';
import { SEGMENT_POSITIONS } from '../terms/postings.js';
import { hashOf } from '../terms/terms.js';
import { callRecord, prepareRecords, idsOf } from '../testing/records.js';
import { testDatabase, store } from '../testing/test-database.js';
import { recordsAfter, searchRecords } from './search.js';

async function pages(database: Connection, filter: AuditFilter, limit: number) {
  const all: AuditRecord[][] = [];
  let before: RecordRef | undefined;
  do {
    const page = await searchRecords(database, filter, limit, before);
    all.push(page.records);
    before = page.cutAt;
  } while (before);
  return all;
}

async function updates(database: Connection, filter: AuditFilter) {
  const all: AuditRecord[][] = [];
  const last = await lastPosition(database);
  for (let after = 0; after < last;) {
    const update = await recordsAfter(database, filter, after, last);
    all.push(update.records);
    after = update.reached;
  }
  return all;
}

function passes(record: CallRecord, filter: AuditFilter): boolean {
  const { caller, outcome, kinds, since, until, ...exact } = filter;
  const failed = record.outcome !== undefined && record.outcome !== 'ok';
  return (
    Object.entries(exact).every(([field, value]) => record[field as keyof CallRecord] === value) &&
    (!caller || [record.caller?.id, record.caller?.name].includes(caller)) &&
    (!outcome || (outcome === 'error' ? failed : record.outcome === outcome)) &&
    (!kinds || kinds.includes(record.kind)) &&
    (!since || record.at >= since) &&
    (!until || record.at < until)
  );
}

describe('searching and following', () => {
  it('gives exactly the matching records, in order, for any filter and page size', async () => {
    const time = fc.integer({ min: 0, max: 5 }).map((second) => new Date(second * 1000).toJSON());
    const kind = fc.constantFrom('reply', 'intent', 'step');
    const shared = {
      skill: fc.constantFrom('a', 'b'),
      version: fc.constantFrom('1.0.0', '2.0.0'),
      user: fc.constantFrom('ann', "o'brien%"),
      request_id: fc.constantFrom('r1', 'r2'),
      input_hash: fc.constantFrom('aa', 'bb'),
    };
    const anyRecord = fc.record({
      ...shared,
      kind,
      at: time,
      outcome: fc.constantFrom('ok', 'TIMEOUT', 'SOLD_OUT', undefined),
      caller: fc.constantFrom({ id: 'i1', name: 'n1' }, { id: 'i2', name: 'n2' }, undefined),
    });
    const anyFilter = fc.record(
      {
        ...shared,
        kinds: fc.array(kind, { minLength: 1, maxLength: 3 }),
        since: time,
        until: time,
        outcome: fc.constantFrom('ok', 'error', 'TIMEOUT'),
        caller: fc.constantFrom('i1', 'n2', 'nobody'),
      },
      { requiredKeys: [] },
    );
    const fewFields = anyFilter
      .chain((filter) => fc.subarray(Object.entries(filter)))
      .map((fields): AuditFilter => Object.fromEntries(fields));

    const records = fc.sample(anyRecord, { seed: 1, numRuns: 150 }).map(callRecord);
    const database = await testDatabase();
    // Several sealed segments that overlap in time, with many and few matches, and an open one.
    for (const count of [100, 10, 20, 20]) {
      await reservePositions(database, SEGMENT_POSITIONS);
      const stored = (await searchRecords(database, {}, 1000)).records.length;
      await store(database, records.slice(stored, stored + count));
    }
    await fc.assert(
      fc.asyncProperty(fewFields, fc.integer({ min: 3, max: 40 }), async (filter, limit) => {
        const matching = records.filter((record) => passes(record, filter));
        const newestFirst = matching.toSorted((a, b) => a.at.localeCompare(b.at)).reverse();
        expect(idsOf((await pages(database, filter, limit)).flat())).toEqual(idsOf(newestFirst));
        expect(idsOf((await updates(database, filter)).flat())).toEqual(idsOf(matching));
      }),
      { seed: 1, numRuns: 60 },
    );
  });

  it('joins common filters, across the end of a segment', async () => {
    const database = await testDatabase();
    const records = Array.from({ length: 2400 }, (_, index) =>
      callRecord({ user: `user-${index % 2}` }),
    );
    await reservePositions(database, SEGMENT_POSITIONS - 1500);
    await store(database, records);
    const filter = { skill: 'get_order', user: 'user-1' };
    const expected = idsOf(records.filter(({ user }) => user === 'user-1'));
    expect(idsOf((await pages(database, filter, 1000)).flat())).toEqual(expected.toReversed());
    expect(idsOf((await updates(database, filter)).flat())).toEqual(expected);
  });

  it('finds a user and an input far apart in the trail', async () => {
    const database = await testDatabase();
    const filter = { user: 'ann', input_hash: 'aa' };
    const records = [callRecord(filter), callRecord(filter), callRecord(filter)];
    for (const record of records) {
      await store(database, [record]);
      await reservePositions(database, 100_000);
    }
    expect((await pages(database, filter, 2)).flat()).toEqual(records.toReversed());
    expect((await updates(database, filter)).flat()).toEqual(records);
  });

  it('finds the approvals that name a user, also those that were indexed without it', async () => {
    const approval = (user?: string): AdminRecord => {
      const { id, at, request_id } = callRecord();
      return { id, at, request_id, kind: 'admin', action: 'approvals.grant', details: { user } };
    };
    const database = await testDatabase();
    const old = Array.from({ length: 600 }, (_, index) =>
      index % 3 === 0 ? callRecord({ user: 'ann' }) : approval(index % 3 === 1 ? 'ann' : 'bob'),
    );
    const { terms } = prepareRecords(
      old.map((each) => (each.kind === 'admin' ? approval() : each)),
    );
    await reservePositions(database, SEGMENT_POSITIONS - 300);
    await insertRecords(database, Object.assign(prepareRecords(old), { terms }));
    const found = async () => idsOf((await pages(database, { user: 'ann' }, 1000)).flat());
    expect(await found()).toHaveLength(200);

    await database.transaction().execute(indexApprovalUsers);
    const expected = [
      ...old.filter((_, index) => index % 3 !== 2),
      ...(await store(database, [approval('ann')])),
    ];
    expect(await found()).toEqual(idsOf(expected).toReversed());
  });

  it('takes a call that waits for approval for no error', async () => {
    const database = await testDatabase();
    const records = ['APPROVAL_REQUIRED', 'FORBIDDEN'].map((outcome) => callRecord({ outcome }));
    await store(database, records);
    expect(await pages(database, { outcome: 'error' }, 10)).toEqual([[records[1]]]);
  });

  it('tells apart two values that share a hash', async () => {
    const seen = new Map<number, string>();
    let user = '';
    while (!seen.has(hashOf('user', user))) {
      seen.set(hashOf('user', user), user);
      user = sha256(user).slice(0, 16);
    }
    const records = [user, seen.get(hashOf('user', user))].map((each) =>
      callRecord({ user: each }),
    );
    const database = await testDatabase();
    await store(database, records);
    expect(await pages(database, { user }, 1)).toEqual([[records[0]]]);
    expect(await updates(database, { user })).toEqual([[records[0]]]);
  });

  it('stores any text intact, and tells similar texts apart', async () => {
    const long = 'x'.repeat(20_000);
    const texts = [
      'a',
      'a\0',
      'a\0b',
      '\ud800',
      '\ud801',
      '\ufffd',
      '订单😀',
      '',
      long,
      `${long}y`,
    ];
    const records = [...texts, searchKey(long)].map((text) =>
      callRecord({ skill: text, user: text, input: { [text]: text } }),
    );
    const database = await testDatabase();
    await store(database, records);
    for (const record of records) {
      const filter = { skill: record.skill, user: record.user };
      expect(await pages(database, filter, 10)).toEqual([[record]]);
    }
  });

  it('cuts pages by size, and gives an oversized record a page of its own', async () => {
    const database = await testDatabase();
    const sizes = [1.5, 1.5, 5, 1.5];
    await store(
      database,
      sizes.map((size) => callRecord({ output: 'x'.repeat(size * MEBIBYTE) })),
    );
    expect((await pages(database, {}, 100)).map((page) => page.length)).toEqual([1, 1, 2]);
    expect((await updates(database, {})).map((page) => page.length)).toEqual([2, 1, 1]);
  });
});
