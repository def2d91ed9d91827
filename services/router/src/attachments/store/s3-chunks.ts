import { mapAhead } from '#client/attachments';
import type { S3Bucket, StoreUsage } from '#service-kit';
import type { ChunkStore } from './chunk-store.js';

const DELETES_AT_ONCE = 8;

/** One object for each chunk, so that no router has to remember a multipart upload. */
export class S3Chunks implements ChunkStore {
  constructor(private readonly bucket: S3Bucket) {}

  put(id: string, index: number, bytes: Buffer): Promise<void> {
    return this.bucket.put(`${id}/${index}`, bytes);
  }

  get(id: string, index: number): Promise<Buffer | undefined> {
    return this.bucket.find(`${id}/${index}`);
  }

  async delete(id: string, count: number): Promise<void> {
    const remove = (index: number): Promise<void> => this.bucket.delete(`${id}/${index}`);
    const removals = mapAhead(Array<never>(count).keys(), DELETES_AT_ONCE, remove);
    while (!(await removals.next()).done);
  }

  usage(): Promise<StoreUsage> {
    return Promise.resolve({ bytes: 0, limitBytes: Infinity });
  }
}
