import { type Broker, isWriteConflict, type Storage, type StoreUsage, usageIn } from '#service-kit';
import type { ChunkStore } from './chunk-store.js';
import { LazyStream } from './lazy-stream.js';

const STREAM = 'SKILLBUS_ATTACHMENTS';

/**
 * Chunks in a JetStream stream. Its object store keeps them alike, but takes a whole file from one
 * connection, and here any router may get any chunk.
 */
export class BrokerChunks implements ChunkStore {
  private readonly stream: LazyStream;

  constructor(
    private readonly storage: Storage,
    broker: Broker,
  ) {
    this.stream = new LazyStream(
      { name: STREAM, subjects: [subjectOf('*', '*')] },
      storage,
      broker,
    );
  }

  async put(id: string, index: number, body: Buffer): Promise<void> {
    await this.stream.create();
    try {
      await this.storage.compareAndSet({ subject: subjectOf(id, index), after: 0, body });
    } catch (error) {
      // It was sent twice.
      if (!isWriteConflict(error)) throw error;
    }
  }

  async get(id: string, index: number): Promise<Buffer | undefined> {
    return (await this.stream.get(subjectOf(id, index)))?.data;
  }

  async delete(id: string): Promise<void> {
    await this.stream.create();
    await this.stream.purge(subjectOf(id, '*'));
  }

  async usage(): Promise<StoreUsage> {
    await this.stream.create();
    const { streams } = await this.storage.manager();
    return usageIn(await streams.info(STREAM));
  }
}

function subjectOf(id: string, index: number | '*'): string {
  return `mesh.chunks.${id}.${index}`;
}
