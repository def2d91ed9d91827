import { validate as isUuid } from 'uuid';
import { sha256 } from '#service-kit';
import type { Connection } from '../database/schema.js';
import type { Batch } from './read-batch.js';

/**
 * Keeps a batch byte for byte while it has a fault, and forgets it when it has none. Left in the
 * stream, it would stop every receipt from knowing that the index has caught up.
 */
export async function updateUnreadable(transaction: Connection, batch: Batch): Promise<void> {
  const hash = sha256(batch.content);
  if (batch.fault === undefined) {
    await transaction.deleteFrom('audit_unreadable').where('hash', '=', hash).execute();
    return;
  }
  const content = JSON.stringify(Buffer.from(batch.content).toString('latin1'));
  await transaction
    .insertInto('audit_unreadable')
    .values({ hash, reason: JSON.stringify(batch.fault.slice(0, 500)), content })
    .onConflict((conflict) => conflict.column('hash').doNothing())
    .execute();
}

export async function* unreadableBatches(database: Connection): AsyncGenerator<Uint8Array> {
  const nextAfter = (hash: string) =>
    database
      .selectFrom('audit_unreadable')
      .select(['hash', 'content'])
      .where('hash', '>', hash)
      .orderBy('hash')
      .limit(1)
      .executeTakeFirst();
  for (let row = await nextAfter(''); row; row = await nextAfter(row.hash)) {
    yield Buffer.from(JSON.parse(row.content) as string, 'latin1');
  }
}

export async function isInUnreadableBatch(
  database: Connection,
  requestId: string,
): Promise<boolean> {
  // Every real request id is a UUID, and a UUID holds no wildcard.
  if (!isUuid(requestId)) return false;
  const row = await database
    .selectFrom('audit_unreadable')
    .select('hash')
    .where('content', 'like', `%${requestId}%`)
    .limit(1)
    .executeTakeFirst();
  return row !== undefined;
}
