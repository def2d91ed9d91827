import { insertRows } from '../database/insert-rows.js';
import { reservePositions } from '../database/positions.js';
import type { Connection } from '../database/schema.js';
import type { Place } from '../reading/cursors.js';
import { noteCounts } from '../statistics/note-counts.js';
import { addTerms } from '../terms/write-terms.js';
import { Digest } from './digest.js';
import { entryOf } from './read-batch.js';

/** Stores, indexes and counts the records that were not there before, and returns those. */
export async function insertRecords(transaction: Connection, digest: Digest): Promise<Digest> {
  const first = await reservePositions(transaction, digest.rows.length);
  const values: unknown[] = [];
  let places = digest.rows.map(({ at, requestKey, idKey, body }, index): Place => {
    values.push(first + index, at, requestKey, idKey, body);
    return { position: first + index, at };
  });
  const written = await insertRows(transaction, {
    into: 'audit_records',
    columns: ['position', 'at', 'request_id', 'id', 'body'],
    values,
    onConflict: '(request_id, id) do nothing',
  });

  let added = digest;
  if (written < places.length) {
    // Some came before, which is rare. The others are digested again without them.
    const rows = await recordsFrom(transaction, first);
    added = new Digest();
    for (const { body } of rows) added.add(entryOf(body));
    places = rows;
  }
  if (written === 0) return added;
  await addTerms(transaction, places, added.terms);
  await noteCounts(transaction, first, added.tally);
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
