import type { KV } from '@nats-io/kv';
import { MEBIBYTE } from '#protocol';
import { ConfigError, type Environment, type Storage, storedFormat } from '#service-kit';
import { MeshKeyConfig } from './mesh-key.config.js';
import { MeshKey } from './mesh-key.js';

/** It holds the id of the mesh's key, and never the key. */
const BUCKET = 'skillbus_key_id';
const ENTRY = 'current';
const FORMAT = storedFormat<{ id: string }>("The id of the mesh's key", 1);

/** The first service that has a key makes it the mesh's. One with another key must not start. */
export async function loadMeshKey(env: Environment, storage: Storage): Promise<MeshKey> {
  const { meshKey, abandonedMeshKeyId } = new MeshKeyConfig(env);
  const key = new MeshKey(meshKey);
  const { id } = key;
  if (id === undefined) return key;

  const bucket = await storage.bucket(BUCKET, { max_bytes: MEBIBYTE });
  const recorded = await storage.setUp(BUCKET, () => record(bucket, id, abandonedMeshKeyId));
  if (recorded === id) return key;
  throw new ConfigError(
    `SKILLBUS_MESH_KEY is not this mesh's key: its id is ${id}, and the mesh's is ${recorded}. ` +
      'Nothing was changed. Set the right key. If that is lost for good, also set ' +
      `SKILLBUS_ABANDONED_MESH_KEY_ID=${recorded}, and all that it encrypted is given up.`,
  );
}

/** Gives the id that is on record afterwards. It rejects if another service wrote at the same time. */
async function record(bucket: KV, id: string, abandoned?: string): Promise<string> {
  const stored = await bucket.get(ENTRY);
  const recorded = stored?.operation === 'PUT' ? FORMAT.decode(stored.string()).id : undefined;
  if (recorded !== undefined && recorded !== abandoned) return recorded;
  await bucket.put(ENTRY, FORMAT.encode({ id }), { previousSeq: stored?.revision ?? 0 });
  return id;
}
