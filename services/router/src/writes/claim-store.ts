import type { KV } from '@nats-io/kv';
import { Injectable, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import pRetry from 'p-retry';
import { IDEMPOTENCY_WINDOW_MS } from '#protocol';
import { isWriteConflict, Logger, NewerFormatError, Storage, storedFormat, within } from '#runtime';
import type { Claim, Transition } from './claim.js';

const CLAIMS_BUCKET = 'skillbus_writes';
const CLAIM_FORMAT = storedFormat<Claim>('An idempotency claim', 1);

/** Long enough for several leader elections. */
const KEEP_TRYING_MS = 60_000;

/** Every decision is a compare-and-set, so a stale read or a repeated request can do no harm. */
@Injectable()
export class ClaimStore implements OnModuleInit, OnApplicationShutdown {
  private bucket!: KV;
  private readonly updates = new Set<Promise<unknown>>();

  constructor(
    private readonly storage: Storage,
    private readonly logger: Logger,
  ) {}

  async onModuleInit(): Promise<void> {
    this.bucket = await this.storage.bucket(CLAIMS_BUCKET, { ttl: IDEMPOTENCY_WINDOW_MS });
  }

  async onApplicationShutdown(): Promise<void> {
    await Promise.allSettled(this.updates);
  }

  /** The claim that holds the key afterwards, ours or another's; undefined if that is not known. */
  async take(id: string, claim: Claim, waitMs: number): Promise<Claim | undefined> {
    const taking = persist(() => this.createOrRead(id, claim), waitMs).catch(() => undefined);
    const holder = await within(waitMs, taking);
    if (holder) return holder;

    // Our claim may land yet, and would then block the key for a write that never ran.
    const release = (): Promise<unknown> => this.update(id, claim.origin.request_id, () => null);
    taking.then(release).catch(() => undefined);
    return undefined;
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

  private async createOrRead(id: string, claim: Claim): Promise<Claim> {
    try {
      await this.bucket.create(id, CLAIM_FORMAT.encode(claim));
      return claim;
    } catch (error) {
      const holder = isWriteConflict(error) ? await this.read(id) : undefined;
      if (!holder) throw error;
      return holder.claim;
    }
  }

  private async tryUpdate(id: string, requestId: string, next: Transition): Promise<Claim | null> {
    const stored = await this.read(id);
    if (stored?.claim.origin.request_id !== requestId) return null;

    const claim = next(stored.claim);
    if (claim === null) await this.bucket.delete(id, { previousSeq: stored.revision });
    else if (claim !== stored.claim) {
      await this.bucket.update(id, CLAIM_FORMAT.encode(claim), stored.revision);
    }
    return claim;
  }

  private async read(id: string): Promise<{ claim: Claim; revision: number } | undefined> {
    const entry = await this.bucket.get(id);
    if (entry?.operation !== 'PUT') return undefined;
    return { claim: CLAIM_FORMAT.decode(entry.string()), revision: entry.revision };
  }
}

function persist<Result>(operation: () => Promise<Result>, forMs: number): Promise<Result> {
  return pRetry(operation, {
    retries: Infinity,
    minTimeout: 20,
    maxTimeout: 500,
    maxRetryTime: Math.max(0, forMs),
    shouldRetry: ({ error }) => !(error instanceof NewerFormatError),
  });
}
