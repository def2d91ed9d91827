import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { IDEMPOTENCY_WINDOW_MS } from '#protocol';
import { isWriteConflict, Logger, sha256, Storage, storedFormat, within } from '#service-kit';
import { InFlightSet } from '#transport/in-flight';
import type { Outcome } from '../call/outcome.js';
import { ClaimBuckets } from '../storage/claim-buckets.js';
import { retryUpdate } from '../storage/retry-update.js';
import { ENTRY_OVERHEAD_BYTES, StoreQuota } from '../storage/store-quota.js';
import {
  abandoned,
  type Claim,
  concluded,
  holderOf,
  mayTakeOver,
  takenOver,
  type Transition,
} from './claim.js';

const CLAIM_FORMAT = storedFormat<Claim>('An idempotency claim', 1);
const SCOPE_FORMAT = storedFormat<{ scope: string }>("An idempotency key's first sender", 1);

/** Long enough for several leader elections. */
const KEEP_TRYING_MS = 60_000;

interface StoredClaim {
  claim: Claim;
  revision: number;
}

/** Every decision is a compare-and-set, so a stale read or a repeated request can do no harm. */
@Injectable()
export class ClaimStore implements OnApplicationShutdown {
  readonly quota: StoreQuota;
  private readonly updates = new InFlightSet<Promise<unknown>>();

  constructor(
    private readonly buckets: ClaimBuckets,
    private readonly logger: Logger,
    storage: Storage,
  ) {
    this.quota = new StoreQuota('writes', IDEMPOTENCY_WINDOW_MS, storage, buckets);
  }

  async onApplicationShutdown(): Promise<void> {
    await Promise.allSettled(this.updates.values());
  }

  /** The claim that holds the key afterwards, ours or another's; undefined if that is not known. */
  async take(id: string, claim: Claim, waitMs: number): Promise<StoredClaim | undefined> {
    const taking = retryUpdate(() => this.createOrRead(id, claim), waitMs).catch(() => undefined);
    const holder = await within(waitMs, taking);
    if (holder) return holder;

    // Our claim may still be stored, and would then block the key for a write that never ran.
    const release = (): Promise<unknown> => this.update(id, holderOf(claim), abandoned);
    taking.then(release).catch(() => undefined);
    return undefined;
  }

  /** Who has sent this key first, which is `scope` if nobody has; undefined if that is not known. */
  async firstScopeOf(
    key: string,
    { scope, caller }: { scope: string; caller: string },
    waitMs: number,
  ): Promise<string | undefined> {
    const id = `scope.${sha256(key)}`;
    const finding = retryUpdate(async () => {
      const created = await this.create(id, SCOPE_FORMAT.encode({ scope }), caller);
      return typeof created === 'number' ? scope : SCOPE_FORMAT.decode(created.value).scope;
    }, waitMs);
    return within(waitMs, finding).catch(() => undefined);
  }

  /** Applies a transition, if that holder still has the key, and returns the claim after it. */
  update(id: string, holder: string, transition: Transition): Promise<Claim | null> {
    return this.keepTrying(holder, () => this.tryUpdate(id, holder, transition));
  }

  /** Like `update`, but it always writes, and begins from `claim` if the stored one has expired. */
  async rewrite(id: string, claim: Claim, transition: (claim: Claim) => Claim): Promise<void> {
    await this.keepTrying(holderOf(claim), async () => {
      const { value, revision } = await this.buckets.read(id);
      const held = value === undefined ? claim : CLAIM_FORMAT.decode(value);
      if (holderOf(held) === holderOf(claim)) await this.put(id, transition(held), revision);
      return null;
    });
  }

  /** The last `update` of a claim that we took. Most are still as we left them, and need no read. */
  conclude(id: string, taken: StoredClaim, outcome: Outcome): Promise<Claim | null> {
    const { request_id } = taken.claim.origin;
    return this.keepTrying(request_id, async () => {
      const next = concluded(taken.claim, outcome);
      try {
        await this.replace(id, next, taken.revision);
        return next;
      } catch (error) {
        if (!isWriteConflict(error)) throw error;
        return this.tryUpdate(id, holderOf(taken.claim), (claim) => concluded(claim, outcome));
      }
    });
  }

  async read(id: string): Promise<(StoredClaim & { storedAt: number }) | undefined> {
    const entry = await this.buckets.read(id);
    if (entry.value === undefined) return undefined;
    const { value, revision, storedAt } = entry;
    return { claim: CLAIM_FORMAT.decode(value), revision, storedAt };
  }

  private async keepTrying(
    requestId: string,
    attempt: () => Promise<Claim | null>,
  ): Promise<Claim | null> {
    const update = retryUpdate(attempt, KEEP_TRYING_MS);
    this.updates.add(update);
    try {
      return await update;
    } catch (error) {
      this.logger.error({ request_id: requestId }, `Could not update a claim: ${String(error)}`);
      throw error;
    } finally {
      this.updates.delete(update);
    }
  }

  private async createOrRead(id: string, claim: Claim): Promise<StoredClaim> {
    const created = await this.create(id, CLAIM_FORMAT.encode(claim), claim.origin.caller);
    if (typeof created === 'number') return { claim, revision: created };
    const holder = CLAIM_FORMAT.decode(created.value);
    if (!mayTakeOver(holder, claim, Date.now()))
      return { claim: holder, revision: created.revision };

    const next = takenOver(holder, claim);
    return { claim: next, revision: await this.put(id, next, created.revision) };
  }

  /** The new entry's revision, or else the entry that was there first. */
  private async create(
    id: string,
    value: string,
    caller?: string,
  ): Promise<number | { value: string; revision: number }> {
    let revision: number;
    try {
      revision = await this.buckets.write(id, value, 0, caller);
    } catch (error) {
      if (!isWriteConflict(error)) throw error;
      const entry = await this.buckets.read(id);
      if (entry.value !== undefined) return entry;
      revision = await this.buckets.write(id, value, entry.revision, caller);
    }
    if (caller) this.quota.charge(caller, ENTRY_OVERHEAD_BYTES);
    return revision;
  }

  private async tryUpdate(id: string, holder: string, next: Transition): Promise<Claim | null> {
    const stored = await this.read(id);
    if (!stored || holderOf(stored.claim) !== holder) return null;

    const claim = next(stored.claim);
    if (claim !== stored.claim) await this.replace(id, claim, stored.revision);
    return claim;
  }

  private async replace(id: string, claim: Claim | null, revision: number): Promise<void> {
    if (claim === null) await this.buckets.delete(id, revision);
    else await this.put(id, claim, revision);
  }

  private async put(id: string, claim: Claim, revision: number): Promise<number> {
    const text = CLAIM_FORMAT.encode(claim);
    const { caller } = claim.origin;
    const next = await this.buckets.write(id, text, revision, caller);
    // A running claim is soon replaced.
    if (caller && claim.state !== 'running') this.quota.charge(caller, Buffer.byteLength(text));
    return next;
  }
}
