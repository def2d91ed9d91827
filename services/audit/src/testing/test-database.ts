import Sqlite from 'libsql';
import { onTestFinished } from 'vitest';
import { Kysely, SqliteDialect } from 'kysely';
import type { AuditRecord } from '#protocol';
import { insertRows } from '../database/insert-rows.js';
import { reservePositions } from '../database/positions.js';
import type { Connection } from '../database/schema.js';
import { migrate } from '../engines/migrations.js';
import { insertRecords } from '../indexing/insert-records.js';
import { rollUpCounts } from '../statistics/roll-up-counts.js';
import { type Usage, usageOfMany } from '../statistics/usage.js';
import { TermList } from '../terms/term-list.js';
import { hashOf } from '../terms/terms.js';
import { addTerms } from '../terms/write-terms.js';
import { newSchema } from './postgres-schema.js';
import { encodeRecord, prepareRecords } from './records.js';
import { TEST_POSTGRES } from './test-postgres.js';

/** An empty database of the kind under test, which lasts until the test ends. */
export async function testDatabase(): Promise<Connection> {
  const database = TEST_POSTGRES ? await onPostgres(TEST_POSTGRES) : inMemory();
  onTestFinished(() => database.destroy());
  await database.transaction().execute(migrate);
  return database;
}

async function onPostgres(server: string): Promise<Connection> {
  const { postgres } = await import('../engines/postgres.js');
  return postgres(await newSchema(server), console).connect('writes');
}

/** On this thread, since the worker's script exists only in the build. */
function inMemory(): Connection {
  return new Kysely({ dialect: new SqliteDialect({ database: new Sqlite(':memory:') }) });
}

export async function store(database: Connection, records: AuditRecord[]): Promise<AuditRecord[]> {
  const prepared = prepareRecords(records);
  const { rows } = await database.transaction().execute((each) => insertRecords(each, prepared));
  await rollUpCounts(database);
  return rows.map(({ body }) => JSON.parse(body.toString()) as AuditRecord);
}

/** As release 0.1.0 did: in the clear, with terms that are not keyed. */
export async function storeClear(
  database: Connection,
  records: AuditRecord[],
  indexedAs = records,
): Promise<void> {
  const first = await reservePositions(database, records.length);
  const refs = records.map(({ at }, index) => ({ position: first + index, at: Date.parse(at) }));
  await insertRows(database, {
    into: 'audit_records',
    columns: ['position', 'at', 'request_id', 'id', 'body'],
    values: records.flatMap((record, index) => {
      const { position, at } = refs[index]!;
      return [position, at, record.request_id, record.id, String(encodeRecord(record))];
    }),
  });
  const terms = new TermList();
  for (const record of indexedAs) terms.add(record, hashOf);
  await addTerms(database, refs, terms);
  await database
    .updateTable('audit_head')
    .set({ clear_through: refs.at(-1)!.position })
    .execute();
}

export async function usageOf(database: Connection, skill: string, since: number): Promise<Usage> {
  return (await usageOfMany(database, [skill], since))(skill);
}
