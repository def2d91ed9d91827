import { type CreateTableBuilder, sql } from 'kysely';
import { NewerFormatError } from '#runtime';
import type { Connection } from './schema.js';
import { SCATTERED_COLUMNS, SEGMENT } from './segments.js';

/** Each gets an index that holds its matches in time order, which is the order of a page. */
const SEARCHED_COLUMNS = [
  'kind',
  'request_id',
  'skill',
  'version',
  'caller_id',
  'caller_name',
  'end_user',
  'outcome',
  'error_code',
  'input_hash',
];

/** Add to the end and never edit one. Each must run on both SQLite and PostgreSQL. */
const MIGRATIONS: ((database: Connection) => Promise<void>)[] = [
  createRecords,
  createIncidents,
  createCounts,
  createArchives,
  addConversations,
];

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
  await transaction.updateTable('audit_head').set({ format: MIGRATIONS.length }).execute();
  for (const migration of MIGRATIONS.slice(format)) await migration(transaction);
}

export function refuseNewerFormat(format: number): void {
  if (format <= MIGRATIONS.length) return;
  throw new NewerFormatError('The audit database', format, MIGRATIONS.length);
}

async function createRecords({ schema }: Connection): Promise<void> {
  let records = schema
    .createTable('audit_records')
    .addColumn('position', 'bigint', (column) => column.primaryKey())
    .addColumn('id', 'text', (column) => column.notNull().unique())
    .addColumn('at', 'bigint', (column) => column.notNull());
  for (const name of SEARCHED_COLUMNS) records = records.addColumn(name, 'text');
  await records
    .addColumn('bytes', 'integer', (column) => column.notNull())
    .addColumn('body', 'text', (column) => column.notNull())
    .execute();

  await schema
    .createIndex('audit_by_time')
    .on('audit_records')
    .columns(['at', 'position'])
    .execute();
  for (const name of SEARCHED_COLUMNS) await indexRecordsBy(schema, name);

  await schema
    .createTable('audit_unreadable')
    .addColumn('hash', 'text', (column) => column.primaryKey())
    .addColumn('reason', 'text', (column) => column.notNull())
    .addColumn('content', 'text', (column) => column.notNull())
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

async function createCounts({ schema }: Connection): Promise<void> {
  const tables = {
    attempt_counts: { verdict: 'text', outcome: 'text', bucket: 'integer' },
    reply_counts: { fate: 'text', outcome: 'text', bucket: 'integer' },
    caller_counts: { caller_id: 'text', caller_name: 'text' },
  } as const;
  for (const [table, own] of Object.entries(tables)) {
    const key = {
      skill: 'text',
      span: 'integer',
      slot: 'bigint',
      version: 'text',
      ...own,
    } as const;
    let counts: CreateTableBuilder<string, string> = schema.createTable(table);
    for (const [name, type] of Object.entries(key)) {
      counts = counts.addColumn(name, type, (column) => column.notNull());
    }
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

async function addConversations({ schema }: Connection): Promise<void> {
  await schema.alterTable('audit_records').addColumn('conversation', 'text').execute();
  await indexRecordsBy(schema, 'conversation');
}

async function indexRecordsBy(schema: Connection['schema'], name: string): Promise<void> {
  const key = SCATTERED_COLUMNS.includes(name) ? [SEGMENT, sql.ref(name)] : [sql.ref(name)];
  await schema
    .createIndex(`audit_by_${name}`)
    .on('audit_records')
    .expression(sql`${sql.join(key)}, at, position`)
    .where(sql.ref(name), 'is not', null)
    .execute();
}
