import type { MeshKey } from '#mesh-state';
import { asOnlyWriter } from '../database/positions.js';
import type { Connection } from '../database/schema.js';
import { ABANDONED, unwrap, wrap, WRAPPING_TABLES } from './wrapping.js';

const ROWS_AT_ONCE = 256;

type Table = (typeof WRAPPING_TABLES)[number];

/** Wraps with the current mesh key some of what an earlier one wraps, and gives their number. */
export async function rewrapSome(database: Connection, meshKey: MeshKey): Promise<number> {
  for (const table of WRAPPING_TABLES) {
    const some = (connection: Connection) =>
      outdated(connection, table, meshKey)
        .select(['id', 'wrapped', 'wrapped_by'])
        .limit(ROWS_AT_ONCE)
        .execute();
    if ((await some(database)).length === 0) continue;
    return asOnlyWriter(database, async (transaction) => {
      const rows = await some(transaction);
      for (const row of rows) {
        const { id, ...rewrapped } = wrap(meshKey, table, row.id, unwrap(meshKey, table, row));
        await transaction.updateTable(table).set(rewrapped).where('id', '=', id).execute();
      }
      if (table === 'audit_keys' && rows.length > 0) {
        const ids = rows.map(({ id }) => id);
        await transaction
          .updateTable(table)
          .set({ file: 'stale' })
          .where('id', 'in', ids)
          .where('file', '=', 'current')
          .execute();
      }
      return rows.length;
    });
  }
  return 0;
}

export async function countToRewrap(database: Connection, meshKey: MeshKey): Promise<number> {
  let total = 0;
  for (const table of WRAPPING_TABLES) {
    const { count } = await outdated(database, table, meshKey)
      .select((row) => row.fn.countAll<number>().as('count'))
      .executeTakeFirstOrThrow();
    total += count;
  }
  return total;
}

/** Two ranges can use an index, where "not equal" would read every key. */
function outdated(database: Connection, table: Table, meshKey: MeshKey) {
  const current = String(meshKey.id);
  return database
    .selectFrom(table)
    .where((row) => row.or([row('wrapped_by', '<', current), row('wrapped_by', '>', current)]))
    .where('wrapped_by', '!=', ABANDONED);
}
