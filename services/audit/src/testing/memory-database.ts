import { Kysely, SqliteDialect } from 'kysely';
import Sqlite from 'libsql';
import type { AuditRecord } from '#protocol';
import { migrate } from '../database/migrations.js';
import type { Connection } from '../database/schema.js';
import { insertRecords } from '../indexing/insert-records.js';
import { readBatch } from '../indexing/read-batch.js';
import { addToCounts } from '../statistics/counts.js';
import { batchOf } from './records.js';

/** On this thread, since the worker's script exists only in the build. */
export async function memoryDatabase(): Promise<Connection> {
  const database: Connection = new Kysely({
    dialect: new SqliteDialect({ database: new Sqlite(':memory:') }),
  });
  await migrate(database);
  return database;
}

export function store(database: Connection, records: AuditRecord[]): Promise<AuditRecord[]> {
  const { entries, fault } = readBatch(batchOf(records));
  if (fault) throw new Error(fault);
  return database.transaction().execute(async (transaction) => {
    const added = await insertRecords(transaction, entries);
    await addToCounts(transaction, added);
    return added;
  });
}
