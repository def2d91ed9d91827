import { JetStreamApiError } from '@nats-io/jetstream';
import { LRUCache } from 'lru-cache';
import { isWriteConflict, type OutgoingMessage, type Storage } from '#service-kit';

/** A single broker stages each batch in files of its own, which costs as much as this many messages. */
const SMALLEST_BATCH = 12;
/** Well within the broker's limit of 1,000. */
const LARGEST_BATCH = 256;
/** A single broker writes a batch to disk twice, so a large value is better off alone. */
const LARGEST_BATCHED_LENGTH = 8192;
/** After a conflict, a caller stays out of batches this long, so its repeats spoil few of them. */
const KEPT_APART_MS = 200;

interface Waiting extends OutgoingMessage {
  caller: string;
  settle(revision: number | Promise<number>): void;
}

/**
 * Sends the compare-and-sets of one bucket or stream. While they are few, each goes alone and at once. When
 * they pile up, they go as an atomic batch, which shares its disk syncs. The broker checks each
 * message's own condition either way, so batching changes no decision.
 */
export class BucketWriter {
  private readonly waiting: Waiting[] = [];
  private readonly keptApart = new LRUCache<string, true>({ max: 10_000, ttl: KEPT_APART_MS });
  private inFlight = 0;
  private isBatchInFlight = false;
  private isScheduled = false;

  constructor(private readonly storage: Storage) {}

  /** Gives the new revision. After any rejection but a write conflict, the message may be stored. */
  write(message: OutgoingMessage, caller: string): Promise<number> {
    if (message.body.length > LARGEST_BATCHED_LENGTH || this.keptApart.has(caller)) {
      return this.sendAlone(message, caller);
    }
    return new Promise((settle) => {
      this.waiting.push({ ...message, caller, settle });
      this.schedule();
    });
  }

  /** By the end of the turn, the calls that were read together have all arrived here. */
  private schedule(): void {
    if (this.isScheduled || this.waiting.length === 0) return;
    this.isScheduled = true;
    setImmediate(() => {
      this.isScheduled = false;
      this.flush();
    });
  }

  private flush(): void {
    const { waiting } = this;
    if (this.isBatchInFlight) return;
    if (waiting.length >= SMALLEST_BATCH) void this.sendBatch(waiting.splice(0, LARGEST_BATCH));
    else if (this.inFlight + waiting.length < SMALLEST_BATCH) this.sendEach(waiting.splice(0));
  }

  private async sendBatch(batch: Waiting[]): Promise<void> {
    this.isBatchInFlight = true;
    const storing = this.storage.compareAndSetAll(batch);
    try {
      const first = await storing;
      for (const [index, each] of batch.entries()) each.settle(first + index);
    } catch (error) {
      // The broker refuses all for the fault of one, and does not say which.
      if (error instanceof JetStreamApiError) this.sendEach(batch);
      else for (const each of batch) each.settle(storing);
    }
    this.isBatchInFlight = false;
    this.schedule();
  }

  private sendEach(messages: Waiting[]): void {
    const done = (): void => {
      this.inFlight--;
      this.schedule();
    };
    for (const each of messages) {
      this.inFlight++;
      each.settle(this.sendAlone(each, each.caller).finally(done));
    }
  }

  private async sendAlone(message: OutgoingMessage, caller: string): Promise<number> {
    try {
      return await this.storage.compareAndSet(message);
    } catch (error) {
      if (isWriteConflict(error)) this.keptApart.set(caller, true);
      throw error;
    }
  }
}
