import type { Body } from '#transport';
import { InFlightSet } from '#transport/in-flight';

export interface GroupCommitLimits {
  /** A batch grows to this size; one larger item goes alone. */
  batchBytes: number;
  /** Items waiting or being stored; past this, more are refused. */
  backlogBytes: number;
  batchesInFlight: number;
}

interface Batch {
  items: Body[];
  bytes: number;
  stored: Promise<void>;
  settle(outcome: Promise<void>): void;
}

/** Gathers the items that arrive while a commit is under way, so that one fsync serves them all. */
export class GroupCommit {
  private readonly waiting: Batch[] = [];
  private readonly committing = new InFlightSet<Batch>();
  private backlogBytes = 0;

  constructor(
    private readonly commit: (items: Body[]) => Promise<void>,
    private readonly limits: GroupCommitLimits,
  ) {}

  /** Resolves when the item is stored. */
  add(item: Body): Promise<void> {
    const bytes = Buffer.byteLength(item);
    if (this.backlogBytes + bytes > this.limits.backlogBytes) {
      return Promise.reject(new Error('too many records are waiting to be stored'));
    }
    const last = this.waiting.at(-1);
    const batch = last && last.bytes + bytes <= this.limits.batchBytes ? last : this.openBatch();
    batch.items.push(item);
    batch.bytes += bytes;
    this.backlogBytes += bytes;
    return batch.stored;
  }

  /** Resolves when every item added so far is stored or has failed. */
  async settled(): Promise<void> {
    const batches = [...this.committing.values(), ...this.waiting];
    await Promise.allSettled(batches.map((batch) => batch.stored));
  }

  private openBatch(): Batch {
    let settle!: Batch['settle'];
    const stored = new Promise<void>((resolve) => (settle = resolve));
    const batch = { items: [], bytes: 0, stored, settle };
    this.waiting.push(batch);
    // Requests that came in the same read from the socket get into the same batch.
    setImmediate(() => this.commitNext());
    return batch;
  }

  private commitNext(): void {
    if (this.committing.size >= this.limits.batchesInFlight) return;
    const batch = this.waiting.shift();
    if (!batch) return;
    this.committing.add(batch);
    batch.settle(
      this.commit(batch.items).finally(() => {
        this.committing.delete(batch);
        this.backlogBytes -= batch.bytes;
        this.commitNext();
      }),
    );
  }
}
