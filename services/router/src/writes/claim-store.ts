import type { KvEntry } from '@nats-io/kv';
import { Injectable, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import { isWriteConflict, Logger, sha256, Storage, storedFormat, within } from '#runtime';
import { TransientSet } from '#transient';
import { RouterConfig } from '../router.config.js';
import {
  abandoned,
  type Claim,
  following,
  mayFollow,
  type RunningClaim,
  type Transition,
} from './claim.js';
import { ClaimBuckets } from './claim-buckets.js';
import { persist } from './persist.js';

const CLAIM_FORMAT = storedFormat<Claim>('An idempotency claim', 1);
const SCOPE_FORMAT = storedFormat<{ scope: string }>("An idempotency key's first sender", 1);

/** Long enough for several leader elections. */
const KEEP_TRYING_MS = 60_000;

/** Every decision is a compare-and-set, so a stale read or a repeated request can do no harm. */
@Injectable()
export class ClaimStore implements OnModuleInit, OnApplicationShutdown {
  private buckets!: ClaimBuckets;
  private readonly updates = new TransientSet<Promise<unknown>>();

  constructor(
    private readonly storage: Storage,
    private readonly logger: Logger,
    private readonly config: RouterConfig,
  ) {}

  async onModuleInit(): Promise<void> {
    this.buckets = await ClaimBuckets.open(this.storage, this.config.writePartitions);
  }

  async onApplicationShutdown(): Promise<void> {
    await Promise.allSettled(this.updates.values());
  }

  /** The claim that holds the key afterwards, ours or another's; undefined if that is not known. */
  async take(id: string, claim: RunningClaim, waitMs: number): Promise<Claim | undefined> {
    const taking = persist(() => this.createOrRead(id, claim), waitMs).catch(() => undefined);
    const holder = await within(waitMs, taking);
    if (holder) return holder;

    // Our claim may land yet, and would then block the key for a write that never ran.
    const release = (): Promise<unknown> => this.update(id, claim.origin.request_id, abandoned);
    taking.then(release).catch(() => undefined);
    return undefined;
  }

  /** Who has sent this key first, which is `scope` if nobody has; undefined if that is not known. */
  async firstScopeOf(key: string, scope: string, waitMs: number): Promise<string | undefined> {
    const id = `scope.${sha256(key)}`;
    const finding = persist(async () => {
      const created = await this.create(id, SCOPE_FORMAT.encode({ scope }));
      return created === true ? scope : SCOPE_FORMAT.decode(created.string()).scope;
    }, waitMs);
    return within(waitMs, finding).catch(() => undefined);
  }

  /** Applies a transition, if that request still holds the key, and returns the claim after it. */
  async update(id: string, requestId: string, transition: Transition): Promise<Claim | null> {
    const update = persist(() => this.tryUpdate(id, requestId, transition), KEEP_TRYING_MS);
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

  private async createOrRead(id: string, claim: RunningClaim): Promise<Claim> {
    const created = await this.create(id, CLAIM_FORMAT.encode(claim));
    if (created === true) return claim;
    const holder = CLAIM_FORMAT.decode(created.string());
    if (!mayFollow(holder, claim, Date.now())) return holder;

    const next = following(holder, claim);
    await this.replace(id, next, created.revision);
    return next;
  }

  /** True, or else the entry that was there first. */
  private async create(id: string, value: string): Promise<true | KvEntry> {
    const { bucket, key } = this.buckets.slotOf(id);
    try {
      await bucket.create(key, value);
      return true;
    } catch (error) {
      const entry = isWriteConflict(error) ? await bucket.get(key) : null;
      if (entry?.operation !== 'PUT') throw error;
      return entry;
    }
  }

  private async tryUpdate(id: string, requestId: string, next: Transition): Promise<Claim | null> {
    const stored = await this.read(id);
    if (stored?.claim.origin.request_id !== requestId) return null;

    const claim = next(stored.claim);
    if (claim !== stored.claim) await this.replace(id, claim, stored.revision);
    return claim;
  }

  private async replace(id: string, claim: Claim | null, revision: number): Promise<void> {
    const { bucket, key } = this.buckets.slotOf(id);
    if (claim === null) await bucket.delete(key, { previousSeq: revision });
    else await bucket.update(key, CLAIM_FORMAT.encode(claim), revision);
  }

  private async read(id: string): Promise<{ claim: Claim; revision: number } | undefined> {
    const { bucket, key } = this.buckets.slotOf(id);
    const entry = await bucket.get(key);
    if (entry?.operation !== 'PUT') return undefined;
    return { claim: CLAIM_FORMAT.decode(entry.string()), revision: entry.revision };
  }
}
