import { insertRows } from '../database/insert-rows.js';
import { reservePositions } from '../database/positions.js';
import type { Connection, RecordRef } from '../database/schema.js';
import { erasedRecord } from '../sealing/facts.js';
import { NO_KEY, sealBytes, STORED } from '../sealing/stored-record.js';
import { queueCounts } from '../statistics/queue-counts.js';
import { bareTermsOf } from '../terms/personal-terms.js';
import { addTerms } from '../terms/write-terms.js';
import { PreparedRecords } from './prepared-records.js';
import { parseRecord } from './read-batch.js';

interface Appended {
  /** The records that were not there before, and where they are. */
  added: PreparedRecords;
  refs: RecordRef[];
}

/** Stores, indexes and counts the records that were not there before, and returns those. */
export async function insertRecords(
  transaction: Connection,
  prepared: PreparedRecords,
): Promise<PreparedRecords> {
  const { added, refs } = await appendRecords(transaction, prepared);
  if (refs[0]) await queueCounts(transaction, refs[0].position, added.tally);
  return added;
}

/** Seals, stores and indexes records. Every record gets into the database this way. */
export async function appendRecords(
  transaction: Connection,
  prepared: PreparedRecords,
  { migrated = false } = {},
): Promise<Appended> {
  const { rows, keyring } = prepared;
  const first = await reservePositions(transaction, rows.length);
  const keys = await keyring.keysFor(transaction, rows);
  const values: unknown[] = [];
  let refs = rows.map(({ at, requestKey, idKey, facts, body }, index): RecordRef => {
    const key = keys[index];
    const sealed = key ? sealBytes(key, facts, body) : Buffer.of();
    values.push(first + index, at, requestKey, idKey, facts, key?.id ?? NO_KEY, sealed, +migrated);
    return { position: first + index, at };
  });
  const written = await insertRows(transaction, {
    into: 'audit_records',
    columns: ['position', 'at', 'request_id', 'id', ...STORED, 'migrated'],
    values,
    onConflict: '(request_id, id) do nothing',
  });

  let added = prepared;
  if (written < refs.length) {
    // Rarely, some are already stored. The rest are prepared again without them.
    refs = await refsFrom(transaction, first);
    added = new PreparedRecords(keyring);
    for (const row of refs.flatMap(({ position }) => rows[position - first] ?? [])) {
      added.add(parseRecord(row.body));
    }
  }
  for (const [index, { facts }] of added.rows.entries()) {
    const isErased = !keys[(refs[index]?.position ?? first) - first];
    if (isErased) added.terms.replace(index, bareTermsOf(erasedRecord(facts)));
  }
  if (written > 0) await addTerms(transaction, refs, added.terms);
  return { added, refs };
}

function refsFrom(transaction: Connection, first: number): Promise<RecordRef[]> {
  return transaction
    .selectFrom('audit_records')
    .select(['position', 'at'])
    .where('position', '>=', first)
    .orderBy('position')
    .execute();
}
