import { type CreateTableBuilder, sql, SqliteAdapter } from 'kysely';
import { refuseNewerFormat } from '../database/positions.js';
import { type Connection, COUNTED_BY, DATABASE_FORMAT, isTimed } from '../database/schema.js';
import { indexApprovalUsers } from './index-approval-users.js';

/** Add to the end and never edit one. Each must run on both SQLite and PostgreSQL. */
const MIGRATIONS = [
  createRecords,
  createTerms,
  createIncidents,
  createCounts,
  createArchives,
  indexApprovalUsers,
] as const satisfies { length: typeof DATABASE_FORMAT };

/** Brings the database to this release's format, in a transaction that no other migration shares. */
export async function migrate(transaction: Connection): Promise<void> {
  await transaction.schema
    .createTable('audit_head')
    .ifNotExists()
    .addColumn('format', 'integer', (column) => column.notNull())
    .addColumn('position', 'bigint', (column) => column.notNull())
    .execute();
  const head = await transaction.selectFrom('audit_head').select('format').executeTakeFirst();
  if (!head) {
    await transaction.insertInto('audit_head').values({ format: 0, position: 0 }).execute();
  }
  const format = head?.format ?? 0;
  refuseNewerFormat(format);
  // First, as it takes the writers' lock: running replicas wait instead of deadlocking.
  await transaction.updateTable('audit_head').set({ format: DATABASE_FORMAT }).execute();
  for (const migration of MIGRATIONS.slice(format)) await migration(transaction);
}

async function createRecords(database: Connection): Promise<void> {
  const { schema } = database;
  await schema
    .createTable('audit_records')
    // Only as an `integer` is it SQLite's own row id, which needs no index and has 64 bits too.
    .addColumn('position', isSqlite(database) ? 'integer' : 'bigint', (column) =>
      column.primaryKey(),
    )
    .addColumn('at', 'bigint', (column) => column.notNull())
    .addColumn('request_id', 'text', (column) => column.notNull())
    .addColumn('id', 'text', (column) => column.notNull())
    .addColumn('body', 'text', (column) => column.notNull())
    // It finds a receipt and a repeated record alike. Request ids rise with time, so it grows at its end.
    .addUniqueConstraint('audit_by_request', ['request_id', 'id'])
    .execute();
  await schema
    .createIndex('audit_by_time')
    .on('audit_records')
    .columns(['at', 'position'])
    .execute();

  await schema
    .createTable('audit_unreadable')
    .addColumn('hash', 'text', (column) => column.primaryKey())
    .addColumn('reason', 'text', (column) => column.notNull())
    .addColumn('content', 'text', (column) => column.notNull())
    .execute();
}

async function createTerms({ schema }: Connection): Promise<void> {
  await schema
    .createTable('audit_chunks')
    .addColumn('start', 'bigint', (column) => column.primaryKey())
    .addColumn('content', 'bytea', (column) => column.notNull())
    .execute();
  await schema
    .createTable('audit_segments')
    .addColumn('segment', 'bigint', (column) => column.primaryKey())
    .addColumn('first_at', 'bigint', (column) => column.notNull())
    .addColumn('last_at', 'bigint', (column) => column.notNull())
    .addColumn('times', 'bytea', (column) => column.notNull())
    .execute();
  await schema
    .createTable('audit_postings')
    .addColumn('segment', 'bigint', (column) => column.notNull())
    .addColumn('bucket', 'integer', (column) => column.notNull())
    .addColumn('content', 'bytea', (column) => column.notNull())
    .addPrimaryKeyConstraint('audit_postings_key', ['segment', 'bucket'])
    .execute();
}

async function createIncidents({ schema }: Connection): Promise<void> {
  await schema
    .createTable('skill_health')
    .addColumn('skill', 'text', (column) => column.primaryKey())
    .addColumn('state', 'text', (column) => column.notNull())
    .execute();
  await schema
    .createTable('notice_outbox')
    .addColumn('position', 'bigint', (column) => column.primaryKey())
    .addColumn('notice', 'text', (column) => column.notNull())
    .execute();
}

async function createCounts(database: Connection): Promise<void> {
  const { schema } = database;
  await schema
    .createTable('noted_counts')
    .addColumn('position', 'bigint', (column) => column.primaryKey())
    .addColumn('tally', 'text', (column) => column.notNull())
    .execute();
  for (const [table, own] of Object.entries(COUNTED_BY)) {
    const key = {
      skill: 'text',
      span: 'integer',
      slot: 'bigint',
      version: 'text',
      ...Object.fromEntries(own.map((name) => [name, 'text' as const])),
    } as const;
    let counts: CreateTableBuilder<string, string> = schema.createTable(table);
    for (const [name, type] of Object.entries(key)) {
      counts = counts.addColumn(name, type, (column) => column.notNull());
    }
    if (isTimed(table)) counts = counts.addColumn('buckets', 'text', (column) => column.notNull());
    if (isSqlite(database)) counts = counts.modifyEnd(sql`without rowid`);
    await counts
      .addColumn('count', 'bigint', (column) => column.notNull())
      .addPrimaryKeyConstraint(`${table}_key`, Object.keys(key))
      .execute();
  }
}

async function createArchives({ schema }: Connection): Promise<void> {
  let archives = schema
    .createTable('audit_archives')
    .addColumn('name', 'text', (column) => column.primaryKey())
    .addColumn('state', 'text', (column) => column.notNull());
  for (const name of ['first_at', 'last_at', 'last_position', 'head_position']) {
    archives = archives.addColumn(name, 'bigint', (column) => column.notNull());
  }
  await archives.execute();
  await schema
    .createIndex('archives_by_time')
    .on('audit_archives')
    .columns(['state', 'last_at', 'first_at'])
    .execute();
}

function isSqlite(database: Connection): boolean {
  return database.getExecutor().adapter instanceof SqliteAdapter;
}
