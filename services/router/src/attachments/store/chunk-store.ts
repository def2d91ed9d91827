import type { StoreUsage } from '#service-kit';

/** Where the bytes of attachments are kept, in numbered chunks. Only `Contents` uses it. */
export abstract class ChunkStore {
  /** Resolves once the chunk is durable. */
  abstract put(id: string, index: number, bytes: Buffer): Promise<void>;
  abstract get(id: string, index: number): Promise<Buffer | undefined>;
  /** No chunk has an index of `count` or more. */
  abstract delete(id: string, count: number): Promise<void>;
  abstract usage(): Promise<StoreUsage>;
}
