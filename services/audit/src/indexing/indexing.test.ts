import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import type { CallRecord } from '#protocol';
import { migrate } from '../database/migrations.js';
import { memoryDatabase, store } from '../testing/memory-database.js';
import { batchOf, callRecord } from '../testing/records.js';
import { readBatch } from './read-batch.js';
import { settleUnreadable, unreadableBatches } from './unreadable-batches.js';

describe('reading a batch', () => {
  it.each([
    ['{"secret": nope', 'It is not JSON.'],
    ['{"format":2,"records":[]}', 'stored in format 2'],
    ['{"format":1}', 'no list of records'],
  ])('says what is wrong with %s', (text, fault) => {
    expect(readBatch(Buffer.from(text)).fault).toContain(fault);
  });

  it('keeps the neighbours of a record with any value in any field', () => {
    const good = callRecord();
    const fields = fc.constantFrom(...Object.keys(good));
    fc.assert(
      fc.property(fields, fc.jsonValue(), (field, value) => {
        const odd: CallRecord = { ...callRecord(), [field]: value };
        const { entries, fault } = readBatch(batchOf([odd, good]));
        expect(entries.at(-1)?.record).toEqual(good);
        expect(entries).toHaveLength(fault === undefined ? 2 : 1);
      }),
      { seed: 1, numRuns: 300 },
    );
  });
});

describe('the database', () => {
  it('adds a record once, whether it comes again in the same batch or a later one', async () => {
    const database = await memoryDatabase();
    const [first, second] = [callRecord(), callRecord()];
    expect(await store(database, [first, first])).toEqual([first]);
    expect(await store(database, [first, second])).toEqual([second]);
  });

  it('keeps an unreadable batch byte for byte, until it can be read', async () => {
    const database = await memoryDatabase();
    const kept = async () => {
      const all: Uint8Array[] = [];
      for await (const content of unreadableBatches(database)) all.push(content);
      return all;
    };
    const content = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
    await settleUnreadable(database, readBatch(content));
    await settleUnreadable(database, readBatch(content));
    expect(await kept()).toEqual([content]);

    await settleUnreadable(database, { content, entries: [] });
    expect(await kept()).toEqual([]);
  });

  it('is neither migrated nor written once a newer release has migrated it', async () => {
    const database = await memoryDatabase();
    await database.updateTable('audit_head').set({ format: 99 }).execute();
    await expect(migrate(database)).rejects.toThrow('stored in format 99');
    await expect(store(database, [callRecord()])).rejects.toThrow('stored in format 99');
    const head = await database.selectFrom('audit_head').selectAll().execute();
    expect(head).toEqual([{ format: 99, position: 0 }]);
  });
});
