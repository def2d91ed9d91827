import Sqlite from 'libsql';
import { onTestFinished } from 'vitest';
import { Kysely, SqliteDialect } from 'kysely';
import type { AuditRecord } from '#protocol';
import type { Connection } from '../database/schema.js';
import { migrate } from '../engines/migrations.js';
import { insertRecords } from '../indexing/insert-records.js';
import { rollUpCounts } from '../statistics/roll-up-counts.js';
import { type Usage, usageOfMany } from '../statistics/usage.js';
import { newSchema } from './postgres-schema.js';
import { prepareRecords } from './records.js';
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

export async function usageOf(database: Connection, skill: string, since: number): Promise<Usage> {
  return (await usageOfMany(database, [skill], since))(skill);
}
