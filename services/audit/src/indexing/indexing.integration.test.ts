import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import type { Json } from '#json';
import { encodeBatch } from '#mesh-state';
import type { CallRecord } from '#protocol';
import { migrate } from '../engines/migrations.js';
import { attempt, batchOf, callRecord } from '../testing/records.js';
import { testDatabase, store } from '../testing/test-database.js';
import { type ParsedRecord, readBatch } from './read-batch.js';
import { updateUnreadable, unreadableBatches } from './unreadable-batches.js';

function read(content: Uint8Array) {
  const entries: ParsedRecord[] = [];
  return { ...readBatch(content, (entry) => entries.push(entry)), entries };
}

describe('reading a batch', () => {
  it.each([
    ['{"secret": nope', 'It is not JSON.'],
    ['{"format":2,"records":[]}', 'stored in format 2'],
    ['{"format":1}', 'no records'],
    ['{"format":1}\n{"id":"a"\t,"input":"\xff"}', 'not UTF-8'],
    ['{"format":1}\n{"id":"a"\t,"input":"\0"}', 'not UTF-8'],
  ])('says what is wrong with %j', (text, fault) => {
    expect(read(Buffer.from(text, 'latin1')).fault).toContain(fault);
  });

  it('keeps the neighbours of a record with any value in any field', () => {
    const good = callRecord();
    const fields = fc.constantFrom(...Object.keys(good));
    fc.assert(
      fc.property(fields, fc.jsonValue(), (field, value) => {
        const odd: CallRecord = { ...callRecord(), [field]: value };
        const { entries, fault } = read(batchOf([odd, good]));
        expect(entries.at(-1)?.record).toEqual(good);
        expect(entries).toHaveLength(fault === undefined ? 2 : 1);
      }),
      { seed: 1, numRuns: 300 },
    );
  });

  it('keeps any input and output whole, and parses only the other fields', () => {
    const text = fc.string({ unit: fc.constantFrom('\t', '\n', '}', '"', '\\', '\ud800', 'é') });
    const payload = fc.oneof(fc.jsonValue() as fc.Arbitrary<Json>, text, fc.constant(undefined));
    fc.assert(
      fc.property(text, payload, payload, (user, input, output) => {
        const fields = callRecord({ user });
        const whole = { ...fields, input, output };
        const { entries } = read(batchOf([whole, whole]));
        expect(entries.map(({ record }) => record)).toEqual([fields, fields]);
        for (const { body } of entries) {
          expect(JSON.stringify(JSON.parse(body.toString()))).toBe(JSON.stringify(whole));
        }
      }),
      { seed: 2 },
    );
  });

  it('reads a record that has its payloads among its other fields, as release 0.1.0 wrote it', () => {
    const record = { input: { note: 'a\tb' }, output: 'done', ...callRecord() };
    const body = Buffer.from(JSON.stringify(record));
    expect(read(encodeBatch([body])).entries).toMatchObject([{ record, body }]);
  });
});

describe('the database', () => {
  it('adds a record once, whether it comes again in the same batch or a later one', async () => {
    const database = await testDatabase();
    const [first, second] = [callRecord(), callRecord()];
    expect(await store(database, [first, first])).toEqual([first]);
    expect(await store(database, [first, second])).toEqual([second]);
  });

  it('takes every record that can be read, whatever its values', async () => {
    const database = await testDatabase();
    const value = fc.oneof(
      fc.jsonValue(),
      fc.constantFrom(undefined, '\0', '\ud800', 'x'.repeat(9000)),
    );
    const spoil = <Whole extends object>(whole: Whole) =>
      fc
        .tuple(fc.constantFrom(...Object.keys(whole)), value)
        .map(([field, odd]): Whole => ({ ...whole, [field]: odd }));
    const fields = fc.oneof(
      spoil({ skill: 'a', version: '1.0.0', outcome: 'ok', duration_ms: 1 }),
      spoil({ id: 'id', name: 'name' }).map((caller) => ({ caller })),
      spoil(attempt('faulty')).map((one) => ({ attempts: [one] })),
    );
    const records = fc.sample(fields, { seed: 1, numRuns: 500 }).map(callRecord);
    const readable = read(batchOf(records)).entries.map(({ record }) => record);
    expect(readable.length).toBeGreaterThan(100);
    expect(await store(database, readable)).toHaveLength(readable.length);
  });

  it('keeps an unreadable batch byte for byte, until it can be read', async () => {
    const database = await testDatabase();
    const kept = async () => {
      const all: Uint8Array[] = [];
      for await (const content of unreadableBatches(database)) all.push(content);
      return all;
    };
    const content = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
    await updateUnreadable(database, read(content));
    await updateUnreadable(database, read(content));
    expect(await kept()).toEqual([content]);

    await updateUnreadable(database, { content });
    expect(await kept()).toEqual([]);
  });

  it('is neither migrated nor written once a newer release has migrated it', async () => {
    const database = await testDatabase();
    await database.updateTable('audit_head').set({ format: 99 }).execute();
    await expect(migrate(database)).rejects.toThrow('stored in format 99');
    await expect(store(database, [callRecord()])).rejects.toThrow('stored in format 99');
    const head = await database.selectFrom('audit_head').selectAll().execute();
    expect(head).toEqual([{ format: 99, position: 0 }]);
  });
});
