import { createHash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { mapAhead } from '#client/attachments';
import { ATTACHMENT_CHUNK_BYTES, SkillbusError } from '#protocol';
import { limitHeapGrowthForChunk, Metrics } from '#service-kit';
import { ChunkStore } from './chunk-store.js';
import { KeyedQueues } from './keyed-queues.js';
import type { AttachmentRecord } from './record.js';

/** For each caller. More would add little speed, and calls would wait behind them. */
const CHUNKS_AT_ONCE = 4;
const CHUNKS_WAITING = 32;

/** The one place where the bytes of attachments go into the store and come out of it. */
@Injectable()
export class Contents {
  private readonly queues = new KeyedQueues(CHUNKS_AT_ONCE);
  private readonly transferred;

  constructor(
    private readonly chunks: ChunkStore,
    metrics: Metrics,
  ) {
    this.transferred = metrics.counter({
      name: 'skillbus_attachment_bytes_total',
      help: 'Bytes of attachments that were uploaded (`in`) or downloaded (`out`).',
      labelNames: ['direction'],
    });
  }

  async write({ id, caller }: AttachmentRecord, index: number, bytes: Buffer): Promise<void> {
    this.admit(caller);
    limitHeapGrowthForChunk();
    await this.queues.run(caller, () => this.chunks.put(id, index, bytes));
    this.transferred.inc({ direction: 'in' }, bytes.length);
  }

  async read(record: AttachmentRecord, index: number): Promise<Buffer | undefined> {
    this.admit(record.caller);
    const bytes = await this.fetch(record, index);
    this.transferred.inc({ direction: 'out' }, bytes?.length ?? 0);
    return bytes;
  }

  /** The SHA-256 of what is stored. Throws unless that is exactly `size` bytes, with no gap. */
  async hash(record: AttachmentRecord, size: number): Promise<string> {
    const checked = async (index: number): Promise<Buffer> => {
      const bytes = (await this.fetch(record, index)) ?? Buffer.alloc(0);
      const left = Math.max(0, size - index * ATTACHMENT_CHUNK_BYTES);
      const expected = Math.min(ATTACHMENT_CHUNK_BYTES, left);
      if (bytes.length === expected) return bytes;
      throw SkillbusError.of(
        'BAD_REQUEST',
        `Chunk ${index} has ${bytes.length} bytes, and a file of ${size} bytes needs ` +
          `${expected} there. Upload the file again.`,
      );
    };
    const hash = createHash('sha256');
    // Also beyond the end, where a chunk would take room without counting against the quota.
    const indexes = Array<never>(record.chunks).keys();
    for await (const bytes of mapAhead(indexes, CHUNKS_AT_ONCE, checked)) hash.update(bytes);
    return hash.digest('hex');
  }

  delete({ id, chunks }: AttachmentRecord): Promise<void> {
    return this.chunks.delete(id, chunks);
  }

  private fetch({ id, caller }: AttachmentRecord, index: number): Promise<Buffer | undefined> {
    limitHeapGrowthForChunk();
    return this.queues.run(caller, () => this.chunks.get(id, index));
  }

  private admit(caller: string): void {
    if (this.queues.waiting(caller) < CHUNKS_WAITING) return;
    throw SkillbusError.of(
      'OVERLOADED',
      'This caller has too many chunks of attachments on their way. Transfer fewer files at once.',
      { retry_after_ms: 250 },
    );
  }
}
