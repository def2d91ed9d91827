import pLimit from 'p-limit';
import { MeshKey } from '#mesh-state';
import { storedFormat } from '#service-kit';
import { type ArchiveStore, putAndVerify } from '../archive/store.js';
import { inGroups } from '../database/in-groups.js';
import { asOnlyWriter } from '../database/positions.js';
import type { Connection, KeyRow, Wrapped } from '../database/schema.js';
import { isErased, marksSince } from './erasure-marks.js';
import type { Keyring } from './keyring.js';
import { UNWRAPPED } from './wrapping.js';

// The keys of archived records are kept beside them, so that the archive outlasts the database.
// A destroyed key's file is overwritten and stays, which tells it from a key that was lost.

const FOLDER = 'keys/';
const KEY_FILE = storedFormat<Pick<KeyRow, 'wrapped' | 'began'>>('A key of the audit trail', 1);
const KEYS_AT_ONCE = 256;
const REQUESTS_AT_ONCE = 16;

const fileOf = (id: string): string => `${FOLDER}${id}.json`;

/** Makes sure that the archive has these keys. */
export async function archiveKeys(
  database: Connection,
  store: ArchiveStore,
  ids: Iterable<string>,
): Promise<void> {
  // Before any file is written, so that an erasure knows of every file that there may be.
  await inGroups(new Set(ids), (some) =>
    database
      .updateTable('audit_keys')
      .set({ file: 'stale' })
      .where('id', 'in', some)
      .where('file', '=', 'none')
      .execute(),
  );
  await updateKeyFiles(database, store);
}

/** Writes the file of each key that is new to the archive, was rewrapped or was destroyed. */
export async function updateKeyFiles(database: Connection, store: ArchiveStore): Promise<void> {
  for (;;) {
    const rows = await database
      .selectFrom('audit_keys')
      .select(['id', 'wrapped', 'wrapped_by', 'began'])
      .where('file', '=', 'stale')
      .limit(KEYS_AT_ONCE)
      .execute();
    if (rows.length === 0) return;
    await pLimit(REQUESTS_AT_ONCE).map(rows, ({ id, wrapped, began }) =>
      putAndVerify(store, fileOf(id), Buffer.from(KEY_FILE.encode({ wrapped, began }))),
    );
    await asOnlyWriter(database, async (transaction) => {
      for (const { id, wrapped_by } of rows) {
        // If the key changed meanwhile, this write may have replaced a newer one.
        await transaction
          .updateTable('audit_keys')
          .set((row) => ({
            file: row
              .case()
              .when('wrapped_by', wrapped_by === null ? 'is' : '=', wrapped_by)
              .then('current' as const)
              .else('stale' as const)
              .end(),
          }))
          .where('id', '=', id)
          .execute();
      }
    });
  }
}

export async function findKeyFile(
  store: ArchiveStore,
  id: string,
): Promise<(Wrapped & { began: number }) | undefined> {
  const content = await store.find(fileOf(id));
  if (!content) return undefined;
  const { wrapped, began } = KEY_FILE.decode(content.toString());
  return { id, wrapped, wrapped_by: wrapped === null ? null : MeshKey.idOf(wrapped), began };
}

/** Gives a new or restored database the archive's keys. Read the archive's erasures first. */
export async function recoverKeys(
  database: Connection,
  store: ArchiveStore,
  keyring: Keyring,
): Promise<void> {
  let ids: string[] = [];
  for await (const name of store.list(FOLDER)) {
    ids.push(name.slice(FOLDER.length, -'.json'.length));
    if (ids.length < KEYS_AT_ONCE) continue;
    await recoverSome(database, store, keyring, ids);
    ids = [];
  }
  if (ids.length > 0) await recoverSome(database, store, keyring, ids);
}

async function recoverSome(
  database: Connection,
  store: ArchiveStore,
  keyring: Keyring,
  ids: string[],
): Promise<void> {
  await archiveKeys(database, store, ids);
  const rows = await database
    .selectFrom('audit_keys')
    .select('id')
    .where('id', 'in', ids)
    .execute();
  const missing = ids.filter((id) => !rows.some((row) => row.id === id));
  if (missing.length === 0) return;

  const files = await pLimit(REQUESTS_AT_ONCE).map(missing, (id) => findKeyFile(store, id));
  await asOnlyWriter(database, async (transaction) => {
    const marks = await marksSince(transaction, 0);
    for (const file of files) {
      if (!file) continue;
      const { began } = file;
      const owner = keyring.keyIn(file)?.owner;
      const isLive = owner && !isErased(marks, keyring.hashUser(owner), began);
      await transaction
        .insertInto('audit_keys')
        .values(
          isLive
            ? { ...file, ...keyring.placeOf({ owner, began }), file: 'current' }
            : { ...file, ...UNWRAPPED, file: owner ? 'stale' : 'current' },
        )
        .onConflict((conflict) => conflict.column('id').doNothing())
        .execute();
    }
  });
}
