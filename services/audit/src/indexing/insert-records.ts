import type { AuditRecord } from '#protocol';
import { reservePositions } from '../database/positions.js';
import type { Connection } from '../database/schema.js';
import type { Entry } from './read-batch.js';

/** Few enough that building a statement does not hold up the event loop. */
const ROWS_PER_STATEMENT = 128;

/** Returns the records that were not there before, each once. */
export async function insertRecords(
  transaction: Connection,
  entries: Entry[],
): Promise<AuditRecord[]> {
  let position = await reservePositions(transaction, entries.length);
  const added: AuditRecord[] = [];
  for (let start = 0; start < entries.length; start += ROWS_PER_STATEMENT) {
    const chunk = entries.slice(start, start + ROWS_PER_STATEMENT);
    const inserted = await transaction
      .insertInto('audit_records')
      .values(chunk.map(({ row }) => ({ position: position++, ...row })))
      .onConflict((conflict) => conflict.column('id').doNothing())
      .returning('id')
      .execute();
    const newIds = new Set(inserted.map(({ id }) => id));
    for (const { record, row } of chunk) if (newIds.delete(row.id)) added.push(record);
  }
  return added;
}
