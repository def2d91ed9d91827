import { MEBIBYTE, SkillbusError } from '#protocol';
import {
  limitVariableOf,
  roomForNewEntries,
  type Storage,
  storeIsFull,
  type StoreUsage,
  streamsOf,
  usageIn,
  within,
} from '#service-kit';
import { CallerUsage } from './caller-usage.js';
import type { ClaimBuckets } from './claim-buckets.js';

/** One caller can take 4/5 of the store, a second caller 4/5 of the rest, and so on. */
const MOST_HELD_PER_FREE_BYTE = 4;
const MEASURED_EVERY_MS = 1000;
const MEASURE_WAIT_MS = 250;
/** Routers share a caller's count each time it has grown by this part of the limit. */
const SHARING_STEP = 1 / 1000;

/** What the broker keeps beside a value: its subject, headers and checksum. */
export const ENTRY_OVERHEAD_BYTES = 160;

/**
 * Decides who may add to a store that callers fill. It stops new entries before the broker's own
 * limit does, so that those which are there can still be changed, and stops the largest callers first.
 */
export class StoreQuota {
  private readonly callers: CallerUsage;
  private usage: StoreUsage = { bytes: 0, limitBytes: Infinity };
  private measuredAt = -Infinity;
  private measuring = Promise.resolve();

  constructor(
    private readonly store: 'writes' | 'approvals' | 'runs',
    retentionMs: number,
    private readonly storage: Storage,
    buckets: ClaimBuckets,
    /** A caller's bytes in entries that outlast `retentionMs`. */
    private readonly heldLonger: (caller: string) => number = () => 0,
  ) {
    this.callers = new CallerUsage(store, retentionMs, buckets);
  }

  /** Why the caller may add no entry, if it may not. Only a refusal waits for the broker. */
  async refusalFor(caller: string): Promise<SkillbusError | undefined> {
    if (performance.now() - this.measuredAt > MEASURED_EVERY_MS) {
      this.measuredAt = performance.now();
      // If the broker does not answer, the last figures are kept.
      this.measuring = this.measure().catch(() => undefined);
    }
    if (this.hasRoomFor(caller)) return undefined;
    await within(MEASURE_WAIT_MS, this.measuring);
    if (this.hasRoomFor(caller)) return undefined;
    if (roomForNewEntries(this.usage) <= 0) return storeIsFull(this.store, this.usage);
    return SkillbusError.of(
      'RATE_LIMITED',
      `Your key holds its whole share of the broker's store "${this.store}" ` +
        `(${Math.ceil(this.heldBy(caller) / MEBIBYTE)} MiB), so nothing ran. Room returns as its ` +
        `entries expire, or when an operator raises ${limitVariableOf(this.store)} on the registry.`,
    );
  }

  charge(caller: string, bytes: number): void {
    this.usage.bytes += bytes;
    this.callers.add(caller, bytes, this.usage.limitBytes * SHARING_STEP);
  }

  private hasRoomFor(caller: string): boolean {
    return this.heldBy(caller) < MOST_HELD_PER_FREE_BYTE * roomForNewEntries(this.usage);
  }

  /** A caller's count still has entries that were replaced or deleted since. */
  private heldBy(caller: string): number {
    return Math.min(
      Math.max(this.callers.bytesOf(caller), this.heldLonger(caller)),
      this.usage.bytes,
    );
  }

  /** An entry cannot choose its partition, so all count as being as full as the fullest. */
  private async measure(): Promise<void> {
    const partitions = (await streamsOf(this.storage, this.store)).map(usageIn);
    if (partitions.length === 0) return;
    this.usage = {
      bytes: partitions.length * Math.max(...partitions.map(({ bytes }) => bytes)),
      limitBytes: partitions.length * Math.min(...partitions.map(({ limitBytes }) => limitBytes)),
    };
  }
}
