import { sha256, storedFormat } from '#service-kit';
import type { ClaimBuckets } from './claim-buckets.js';

/** Bytes, each with the time by which they have expired. */
type Periods = [expiresAt: number, bytes: number][];

const FORMAT = storedFormat<{ periods: Periods }>("A caller's use of a store", 1);
const PERIODS_KEPT = 24;

interface Tally {
  /** Of all routers, when this one last added its part. */
  shared: Periods;
  unshared: number;
  isSharing: boolean;
}

/**
 * What each caller has put in a store whose entries expire. Routers add up their counts in one entry
 * for each caller, so the sum holds across replicas and restarts.
 */
export class CallerUsage {
  private readonly tallies = new Map<string, Tally>();

  constructor(
    private readonly store: string,
    private readonly retentionMs: number,
    private readonly buckets: ClaimBuckets,
  ) {}

  bytesOf(caller: string): number {
    const { shared = [], unshared = 0 } = this.tallies.get(caller) ?? {};
    return unexpired(shared).reduce((total, [, bytes]) => total + bytes, unshared);
  }

  /** The count is shared only once `stepBytes` have come together, so most calls cost nothing. */
  add(caller: string, bytes: number, stepBytes: number): void {
    const tally = this.tallies.get(caller) ?? { shared: [], unshared: 0, isSharing: false };
    this.tallies.set(caller, tally);
    tally.unshared += bytes;
    if (tally.unshared < stepBytes || tally.isSharing) return;

    tally.isSharing = true;
    // After a lost race or an outage the bytes stay here, and the next call tries again.
    void this.share(caller, tally)
      .catch(() => undefined)
      .finally(() => (tally.isSharing = false));
  }

  private async share(caller: string, tally: Tally): Promise<void> {
    const id = `usage.${sha256(`${this.store} ${caller}`)}`;
    const { value, revision } = await this.buckets.read(id);
    tally.shared = value === undefined ? [] : FORMAT.decode(value).periods;

    const bytes = tally.unshared;
    const periodMs = this.retentionMs / PERIODS_KEPT;
    const expiresAt = Math.ceil((Date.now() + this.retentionMs) / periodMs) * periodMs;
    const sums = new Map(unexpired(tally.shared));
    const periods = [...sums.set(expiresAt, (sums.get(expiresAt) ?? 0) + bytes)];
    await this.buckets.write(id, FORMAT.encode({ periods }), revision);
    tally.shared = periods;
    tally.unshared -= bytes;
  }
}

function unexpired(periods: Periods): Periods {
  const now = Date.now();
  return periods.filter(([expiresAt]) => expiresAt > now);
}
