import { readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { afterEach, beforeEach, describe, expect, it } from 'vitest';
import { v4 as randomId, v7 as uuid } from 'uuid';
import { type AuditRecord, MEBIBYTE } from '#protocol';
import { removeFolder, temporaryFolder } from '../../../../test/support/files.js';
import { reservePositions } from '../database/positions.js';
import type { Connection } from '../database/schema.js';
import { searchRecords } from '../reading/search.js';
import { DAY, HOUR } from '../statistics/slots.js';
import { SEGMENT_POSITIONS } from '../terms/postings.js';
import { callAt, idsOf } from '../testing/records.js';
import { store, testDatabase } from '../testing/test-database.js';
import { refuseIfArchived } from './archived.js';
import { FolderStore } from './folder-store.js';
import { moveOldest } from './move-records.js';
import type { ArchiveStore } from './store.js';

const START = Date.parse('2020-01-01T22:00:00Z');
const CUTOFF = START + 2 * DAY;

let database: Connection;
let folder: string;
let archive: ArchiveStore;

beforeEach(async () => {
  database = await testDatabase();
  folder = await temporaryFolder();
  archive = new FolderStore(folder);
});

afterEach(() => removeFolder(folder));

async function moveAll(cutoff = CUTOFF): Promise<void> {
  while ((await moveOldest(database, archive, cutoff)) > 0);
}

async function files(): Promise<string[]> {
  const names = await readdir(folder, { recursive: true });
  return names.filter((name) => name.includes('.')).sort();
}

async function archived(): Promise<AuditRecord[]> {
  const contents = await Promise.all((await files()).map((name) => readFile(join(folder, name))));
  const lines = contents.flatMap((content) => gunzipSync(content).toString().trim().split('\n'));
  return lines.map((line) => JSON.parse(line) as AuditRecord);
}

async function indexed(): Promise<AuditRecord[]> {
  return (await searchRecords(database, {}, 1000)).records.reverse();
}

/** The real folder, with something else happening at the moment of writing. */
function withPut(put: ArchiveStore['put']): ArchiveStore {
  return { put, get: (name) => archive.get(name) };
}

describe('archiving', () => {
  it('moves what is due, intact and in order, to a private file for each day', async () => {
    const output = { text: 'a\nb\0\ud800订单' };
    const due = [START, START + HOUR, START + 2 * HOUR].map((at) => callAt(at, { output }));
    const recent = callAt(CUTOFF);
    await store(database, [recent, ...due.toReversed()]);
    await moveAll();

    expect(await archived()).toEqual(due.map((record) => ({ format: 1, ...record })));
    expect(await indexed()).toEqual([recent]);
    const names = await files();
    expect(names.map((name) => name.slice(0, 10))).toEqual(['2020/01/01', '2020/01/02']);
    expect((await stat(join(folder, names[0]!))).mode & 0o777).toBe(0o600);
  });

  it('forgets the terms of a segment when its last record has gone', async () => {
    const records = [callAt(START), callAt(START), callAt(CUTOFF), callAt(CUTOFF)];
    for (const some of [records.slice(0, 1), records.slice(1, 3), records.slice(3)]) {
      await store(database, some);
      await reservePositions(database, SEGMENT_POSITIONS);
    }
    await moveAll();

    const kept = await database.selectFrom('audit_postings').select('segment').distinct().execute();
    expect(kept).toEqual([{ segment: SEGMENT_POSITIONS }]);
    const found = await searchRecords(database, { skill: 'get_order' }, 10);
    expect(found.records).toEqual(records.slice(2).reverse());
  });

  it('cuts files by size, even within one millisecond', async () => {
    const output = 'x'.repeat(6 * MEBIBYTE);
    const records = [1, 2, 3].map(() => callAt(START, { output }));
    await store(database, records);
    await moveAll();
    expect(await files()).toHaveLength(2);
    expect(idsOf(await archived()).sort()).toEqual(idsOf(records).sort());
  });

  it.each<[string, ArchiveStore['put']]>([
    ['fails before writing', () => Promise.reject(new Error('down'))],
    ['claims a file that it did not keep', () => Promise.resolve()],
    ['keeps half of the file', (name, content) => archive.put(name, content.subarray(0, 50))],
    [
      'is cut off after writing',
      (name, content) => archive.put(name, content).then(() => Promise.reject(new Error('cut'))),
    ],
  ])('deletes nothing when the store %s, and later archives each record once', async (_, put) => {
    const records = [callAt(START), callAt(START + 1), callAt(START + HOUR)];
    await store(database, records);
    await expect(moveOldest(database, withPut(put), START + HOUR)).rejects.toThrow();
    expect(await indexed()).toEqual(records);

    await moveAll();
    expect(idsOf(await archived())).toEqual(idsOf(records));
    expect(await indexed()).toEqual([]);
  });

  it('keeps an old record that is indexed while its neighbours are written', async () => {
    const straggler = callAt(START + 1);
    await store(database, [callAt(START), callAt(START + 2)]);
    const interrupted = withPut(async (name, content) => {
      await store(database, [straggler]);
      await archive.put(name, content);
    });
    expect(await moveOldest(database, interrupted, CUTOFF)).toBe(2);
    expect(await indexed()).toEqual([straggler]);
  });

  it('is not undone by a replica that wakes after another has done its work', async () => {
    const records = [callAt(START), callAt(START + HOUR)];
    await store(database, records);
    const overtaken = withPut(async (name, content) => {
      await moveAll();
      await archive.put(name, content);
    });
    expect(await moveOldest(database, overtaken, START + 1)).toBe(0);
    expect(idsOf(await archived())).toEqual(idsOf(records));
  });

  it('archives each record once among replicas whose clocks differ', async () => {
    const records = Array.from({ length: 48 }, (_, hour) => callAt(START + hour * HOUR));
    await store(database, records);
    await Promise.all([5, 20, 30, 48].map((hours) => moveAll(START + hours * HOUR)));
    await moveAll();
    expect(idsOf(await archived())).toEqual(idsOf(records));
  });

  it('leaves alone a database that a newer release has migrated', async () => {
    await store(database, [callAt(START)]);
    await database.updateTable('audit_head').set({ format: 99 }).execute();
    await expect(moveAll()).rejects.toThrow('stored in format 99');
    expect(await indexed()).toHaveLength(1);
  });
});

it('vouches for the absence of a request only outside the archived time', async () => {
  const call = callAt(START);
  await store(database, [call]);
  await refuseIfArchived(database, call.request_id);
  await moveAll();

  await expect(refuseIfArchived(database, call.request_id)).rejects.toThrow('2020-01-01');
  const others = [uuid({ msecs: START + HOUR }), uuid({ msecs: START - 2 * DAY }), randomId(), 'x'];
  for (const id of others) await refuseIfArchived(database, id);
});
