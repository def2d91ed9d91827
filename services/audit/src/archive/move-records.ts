import { type RawBuilder, sql } from 'kysely';
import { MEBIBYTE } from '#protocol';
import { asOnlyWriter, lastPosition } from '../database/positions.js';
import { type ArchiveRow, BODY_BYTES, type Connection } from '../database/schema.js';
import { DAY, slotOf } from '../statistics/slots.js';
import { dropEmptySegments } from '../terms/write-terms.js';
import { encodeArchive, newFileName } from './archive-file.js';
import { type ArchiveStore, putAndVerify } from './store.js';

/** A file is held in memory, and indexing waits while its records are deleted. */
const FILE_RECORDS = 10_000;
const FILE_BYTES = 16 * MEBIBYTE;

/**
 * Moves one file's worth of the records from before `cutoff`, and gives their number: 0 if none
 * is due, or if another replica moved them first.
 *
 * The file's name and records are fixed in the database before it is written. So whoever takes
 * over after a crash, or works at the same time, writes the same file, and no record is in two.
 */
export async function moveOldest(
  database: Connection,
  store: ArchiveStore,
  cutoff: number,
): Promise<number> {
  const file = await asOnlyWriter(
    database,
    async (transaction) => (await unfinished(transaction)) ?? plan(transaction, cutoff),
  );
  if (!file) return 0;

  const rows = await oldestFirst(database).select('body').where(belongsIn(file)).execute();
  if (rows.length > 0) {
    await putAndVerify(store, file.name, await encodeArchive(rows.map(({ body }) => body)));
  }

  return asOnlyWriter(database, async (transaction) => {
    if ((await unfinished(transaction))?.name !== file.name) return 0;
    await transaction.deleteFrom('audit_records').where(belongsIn(file)).execute();
    await dropEmptySegments(transaction, file.last_at);
    await transaction
      .updateTable('audit_archives')
      .set({ state: 'stored' })
      .where('name', '=', file.name)
      .execute();
    return rows.length;
  });
}

function unfinished(database: Connection): Promise<ArchiveRow | undefined> {
  return database
    .selectFrom('audit_archives')
    .selectAll()
    .where('state', '=', 'planned')
    .executeTakeFirst();
}

async function plan(transaction: Connection, cutoff: number): Promise<ArchiveRow | undefined> {
  const due = await oldestFirst(transaction)
    .select(['at', 'position', BODY_BYTES])
    .where('at', '<', cutoff)
    .limit(FILE_RECORDS)
    .execute();
  const [first] = due;
  if (!first) return undefined;

  const endOfDay = slotOf(first.at, DAY) + DAY;
  let bytes = 0;
  const fitting = due.filter((one) => (bytes += one.bytes) <= FILE_BYTES && one.at < endOfDay);
  const last = fitting.at(-1) ?? first;
  const file: ArchiveRow = {
    name: newFileName(first.at),
    state: 'planned',
    first_at: first.at,
    last_at: last.at,
    last_position: last.position,
    head_position: await lastPosition(transaction),
  };
  await transaction.insertInto('audit_archives').values(file).execute();
  return file;
}

function oldestFirst(database: Connection) {
  return database.selectFrom('audit_records').orderBy('at').orderBy('position');
}

/** `+ 0` keeps the primary key, which would walk every record, out of the plan. */
function belongsIn({
  first_at,
  last_at,
  last_position,
  head_position,
}: ArchiveRow): RawBuilder<boolean> {
  return sql`at between ${first_at} and ${last_at}
    and (at, position) <= (${last_at}, ${last_position})
    and position + 0 <= ${head_position}`;
}
