import { validate as isUuid } from 'uuid';
import type { Connection } from '../database/schema.js';
import type { Keyring } from '../sealing/keyring.js';
import { openBytes, sealBytes } from '../sealing/stored-record.js';
import type { Batch } from './read-batch.js';

export interface KeptBatch {
  hash: string;
  reason: string;
  content: Buffer;
}

/**
 * Keeps a batch byte for byte. Left in the stream, it would stop every receipt from knowing that
 * the index has caught up. The transaction must have the writers' lock.
 */
export async function keepUnreadable(
  transaction: Connection,
  keyring: Keyring,
  { content, fault = '' }: Batch,
): Promise<void> {
  const hash = keyring.hash('batch', Buffer.from(content).toString('base64'));
  const [key] = await keyring.keysFor(transaction, [{ owner: {}, began: Date.now() }]);
  if (!key) throw new Error('Records that have no end user always have a key.');
  await transaction
    .insertInto('audit_unreadable')
    .values({
      hash,
      reason: JSON.stringify(fault.slice(0, 500)),
      key_id: key.id,
      content: sealBytes(key, hash, content).toString('base64'),
    })
    .onConflict((conflict) => conflict.column('hash').doNothing())
    .execute();
}

export async function forgetUnreadable(transaction: Connection, hash: string): Promise<void> {
  await transaction.deleteFrom('audit_unreadable').where('hash', '=', hash).execute();
}

/** Stores each batch anew, sealed, without the lines that name an erased user. */
export async function rewriteUnreadable(
  transaction: Connection,
  keyring: Keyring,
  namesErased: (line: string) => boolean,
): Promise<void> {
  for await (const { hash, reason, content } of unreadableBatches(transaction, keyring)) {
    const lines = content.toString('latin1').split('\n');
    const kept = lines.filter((line) => !namesErased(Buffer.from(line, 'latin1').toString()));
    await forgetUnreadable(transaction, hash);
    const rest = Buffer.from(kept.join('\n'), 'latin1');
    await keepUnreadable(transaction, keyring, { content: rest, fault: reason });
  }
}

export async function* unreadableBatches(
  database: Connection,
  keyring: Keyring,
): AsyncGenerator<KeptBatch> {
  const nextAfter = (hash: string) =>
    database
      .selectFrom('audit_unreadable')
      .selectAll()
      .where('hash', '>', hash)
      .orderBy('hash')
      .limit(1)
      .executeTakeFirst();
  for (let row = await nextAfter(''); row; row = await nextAfter(row.hash)) {
    const { hash, key_id, content } = row;
    const reason = JSON.parse(row.reason) as string;
    if (key_id === null) {
      yield { hash, reason, content: Buffer.from(JSON.parse(content) as string, 'latin1') };
      continue;
    }
    const key = (await keyring.keysWith(database, [key_id])).get(key_id);
    if (key) yield { hash, reason, content: openBytes(key, hash, Buffer.from(content, 'base64')) };
  }
}

export async function isInUnreadableBatch(
  database: Connection,
  keyring: Keyring,
  requestId: string,
): Promise<boolean> {
  // Every real request id is a UUID. Any shorter text could be found by chance.
  if (!isUuid(requestId)) return false;
  for await (const { content } of unreadableBatches(database, keyring)) {
    if (content.includes(requestId)) return true;
  }
  return false;
}
