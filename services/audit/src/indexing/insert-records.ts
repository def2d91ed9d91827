import { insertRows } from '../database/insert-rows.js';
import { reservePositions } from '../database/positions.js';
import type { Connection, RecordRef } from '../database/schema.js';
import { queueCounts } from '../statistics/queue-counts.js';
import { addTerms } from '../terms/write-terms.js';
import { PreparedRecords } from './prepared-records.js';
import { parseRecord } from './read-batch.js';

/** Stores, indexes and counts the records that were not there before, and returns those. */
export async function insertRecords(
  transaction: Connection,
  prepared: PreparedRecords,
): Promise<PreparedRecords> {
  const first = await reservePositions(transaction, prepared.rows.length);
  const values: unknown[] = [];
  let refs = prepared.rows.map(({ at, requestKey, idKey, body }, index): RecordRef => {
    values.push(first + index, at, requestKey, idKey, body);
    return { position: first + index, at };
  });
  const written = await insertRows(transaction, {
    into: 'audit_records',
    columns: ['position', 'at', 'request_id', 'id', 'body'],
    utf8Column: 'body',
    values,
    onConflict: '(request_id, id) do nothing',
  });

  let added = prepared;
  if (written < refs.length) {
    // Rarely, some are already stored. The rest are prepared again without them.
    const rows = await recordsFrom(transaction, first);
    added = new PreparedRecords();
    for (const { body } of rows) added.add(parseRecord(Buffer.from(body)));
    refs = rows;
  }
  if (written === 0) return added;
  await addTerms(transaction, refs, added.terms);
  await queueCounts(transaction, first, added.tally);
  return added;
}

function recordsFrom(transaction: Connection, first: number) {
  return transaction
    .selectFrom('audit_records')
    .select(['position', 'at', 'body'])
    .where('position', '>=', first)
    .orderBy('position')
    .execute();
}
