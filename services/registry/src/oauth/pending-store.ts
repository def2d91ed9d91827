import type { KV } from '@nats-io/kv';
import type { AdapterPayload } from 'oidc-provider';
import { MEBIBYTE } from '#protocol';
import { sha256, type Storage, storedFormat, isWriteConflict } from '#service-kit';

/** How long a person has to sign in and consent. */
export const PENDING_MS = 15 * 60_000;

const BUCKET = 'skillbus_oauth';
const FORMAT = storedFormat<{ payload: AdapterPayload }>('An authorization request', 1);

/** Holds OAuth requests that are under way. Anyone can make one, so they are small and brief. */
export class PendingStore {
  private constructor(private readonly bucket: KV) {}

  static async open(storage: Storage): Promise<PendingStore> {
    const options = { ttl: PENDING_MS, max_bytes: 32 * MEBIBYTE };
    return new PendingStore(await storage.bucket(BUCKET, options));
  }

  /** False if there is one already. */
  async create(id: string, payload: AdapterPayload): Promise<boolean> {
    try {
      await this.bucket.create(sha256(id), FORMAT.encode({ payload }));
      return true;
    } catch (error) {
      if (isWriteConflict(error)) return false;
      throw error;
    }
  }

  async upsert(id: string, payload: AdapterPayload): Promise<void> {
    await this.bucket.put(sha256(id), FORMAT.encode({ payload }));
  }

  async find(id: string): Promise<AdapterPayload | undefined> {
    const entry = await this.bucket.get(sha256(id));
    return entry?.operation === 'PUT' ? FORMAT.decode(entry.string()).payload : undefined;
  }

  destroy(id: string): Promise<void> {
    return this.bucket.delete(sha256(id));
  }
}
