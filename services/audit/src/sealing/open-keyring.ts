import { type MeshKey, UnsealError } from '#mesh-state';
import { ConfigError, within } from '#service-kit';
import type { ArchiveStore } from '../archive/store.js';
import type { Connection, Wrapped } from '../database/schema.js';
import { findKeyFile } from './key-files.js';
import { type KeyContent, Keyring } from './keyring.js';
import { ABANDONED, unwrap, wrap } from './wrapping.js';

const SECRET_PREFIX = 'secret-';
/** The service starts without its archive too. */
const ARCHIVE_WAIT_MS = 5000;

export interface KeySources {
  database: Connection;
  meshKey: MeshKey;
  store?: ArchiveStore;
}

export async function openKeyring(sources: KeySources, abandonedId?: string): Promise<Keyring> {
  if (abandonedId !== undefined && abandonedId !== sources.meshKey.id) {
    await abandon(sources.database, abandonedId);
  }
  return new Keyring(sources.meshKey, await lastingSecret(sources, 'hashes', abandonedId));
}

/**
 * 32 bytes that outlast a rotation of the mesh's key, and the loss of the database. They are first
 * derived from the mesh's key, so a new database agrees with an archive that it cannot reach yet.
 */
export async function lastingSecret(
  { database, meshKey, store }: KeySources,
  name: string,
  abandonedId?: string,
): Promise<Buffer> {
  const id = SECRET_PREFIX + name;
  const stored = database.selectFrom('audit_keys').selectAll().where('id', '=', id);
  const row = await stored.executeTakeFirst();
  if (row) return secretIn(meshKey, row);

  const finding = store && findKeyFile(store, id).catch(() => undefined);
  const copy = finding && (await within(ARCHIVE_WAIT_MS, finding));
  const isUsable = copy && copy.wrapped_by !== abandonedId;
  const secret = isUsable ? secretIn(meshKey, copy) : meshKey.derive(`audit ${name}`);
  const content: KeyContent = { secret: secret.toString('base64') };
  await database
    .insertInto('audit_keys')
    .values({ ...wrap(meshKey, 'audit_keys', id, content), began: 0, file: 'stale' })
    .onConflict((conflict) => conflict.column('id').doNothing())
    .execute();
  return secretIn(meshKey, await stored.executeTakeFirstOrThrow());
}

function secretIn(meshKey: MeshKey, row: Wrapped): Buffer {
  try {
    return Buffer.from((unwrap(meshKey, 'audit_keys', row) as KeyContent).secret, 'base64');
  } catch (cause) {
    if (!(cause instanceof UnsealError)) throw cause;
    const needed = String(row.wrapped_by);
    throw new ConfigError(
      `SKILLBUS_MESH_KEY does not open the audit trail: its id is ${String(meshKey.id)}, and the ` +
        `trail's is ${needed}. Set the right key. If that is lost for good, also set ` +
        `SKILLBUS_ABANDONED_MESH_KEY_ID=${needed}, and only the bare facts of its records stay.`,
      { cause },
    );
  }
}

/** The users' keys are only marked, in case the mesh's key is found after all. */
async function abandon(database: Connection, meshKeyId: string): Promise<void> {
  await database.transaction().execute(async (transaction) => {
    await transaction
      .deleteFrom('audit_keys')
      .where('wrapped_by', '=', meshKeyId)
      .where('id', 'like', `${SECRET_PREFIX}%`)
      .execute();
    await transaction
      .updateTable('audit_keys')
      .set({ wrapped_by: ABANDONED })
      .where('wrapped_by', '=', meshKeyId)
      .execute();
    for (const table of ['audit_holds', 'audit_erasures'] as const) {
      await transaction.deleteFrom(table).where('wrapped_by', '=', meshKeyId).execute();
    }
  });
}
