import { JetStreamApiError } from '@nats-io/jetstream';
import type { KV } from '@nats-io/kv';
import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { BucketFollower } from '#mesh-state';
import {
  BackgroundLoops,
  isWriteConflict,
  Logger,
  Metrics,
  Storage,
  storedFormat,
} from '#service-kit';
import { ClaimBuckets } from '../storage/claim-buckets.js';
import { retryUpdate } from '../storage/retry-update.js';
import { ENTRY_OVERHEAD_BYTES, StoreQuota } from '../storage/store-quota.js';
import {
  approvalStateOf,
  isLongLived,
  isRefusedByOperator,
  keptUntil,
  type StoredApproval,
  USUAL_RETENTION_MS,
} from './approval.js';
import { HeldBytes } from './held-bytes.js';

const BUCKET = 'skillbus_approvals';
const FORMAT = storedFormat<StoredApproval>('An approval', 1);
const CONFIRM_INTERVAL_MS = 1000;
const KEEP_TRYING_MS = 10_000;
const TIDY_INTERVAL_MS = 5000;
const MAX_TTLS_AT_ONCE = 1000;
/** JetStream's code for a stream that does not allow a message its own time to live. */
const TTL_DISABLED = 10166;

/**
 * Every change is a compare-and-set. Those not yet spent are also held in memory, to be found.
 * Each has its own time to live, once the registry has allowed that in the bucket.
 */
@Injectable()
export class ApprovalStore implements OnModuleInit, OnModuleDestroy {
  private bucket!: KV;
  private readonly quota: StoreQuota;
  private follower?: BucketFollower;
  private readonly waiting = new Map<string, StoredApproval>();
  private readonly longLived = new HeldBytes();
  private readonly withoutTtl = new Set<string>();

  constructor(
    private readonly storage: Storage,
    private readonly loops: BackgroundLoops,
    private readonly metrics: Metrics,
    private readonly logger: Logger,
    claimBuckets: ClaimBuckets,
  ) {
    // Usage is counted in the claims' buckets, as every entry in this one is read as an approval.
    this.quota = new StoreQuota('approvals', USUAL_RETENTION_MS, storage, claimBuckets, (caller) =>
      this.longLived.of(caller),
    );
  }

  async onModuleInit(): Promise<void> {
    this.bucket = await this.storage.bucket(BUCKET, { ttl: USUAL_RETENTION_MS });
    const { streams } = await this.storage.manager();
    const listener = { apply: this.apply.bind(this), reset: this.reset.bind(this) };
    this.follower = new BucketFollower(BUCKET, this.bucket, streams, listener, this.logger);
    this.loops.every(CONFIRM_INTERVAL_MS, 'following approvals', () => [this.catchUp()]);
    this.loops.every(TIDY_INTERVAL_MS, 'tidying approvals', () => [this.tidy()]);

    const gauge = this.metrics.gauge({
      name: 'skillbus_pending_approvals',
      help: "Calls that wait for an operator's approval. Every router reports the same.",
    });
    this.metrics.beforeScrape('approvals', () => {
      gauge.set(this.unspent('pending').filter(({ approver }) => approver === 'operator').length);
    });
  }

  onModuleDestroy(): void {
    this.follower?.stop();
  }

  /** Without their input, and as of the last `catchUp` at least. */
  unspent(
    state: 'pending' | 'granted',
    matches?: (approval: StoredApproval) => boolean,
  ): StoredApproval[] {
    const now = Date.now();
    return [...this.waiting.values()].filter(
      (approval) => (matches?.(approval) ?? true) && approvalStateOf(approval, now) === state,
    );
  }

  /** For a call whose caller names none: the grant that is furthest on, or an operator's refusal. */
  decidedFor(bindings: string[]): StoredApproval | undefined {
    const bound = [...this.waiting.values()]
      .filter((approval) => bindings.includes(approval.binding) && !approval.exclusive)
      .sort((a, b) => (b.earlier?.length ?? 0) - (a.earlier?.length ?? 0));
    return bound.find(({ state }) => state === 'granted') ?? bound.find(isRefusedByOperator);
  }

  /** Resolves once `unspent` knows of everything that was stored before this call. */
  async catchUp(): Promise<void> {
    await this.follower?.confirm();
    const now = Date.now();
    for (const [id, approval] of this.waiting) {
      if (Date.parse(approval.expires_at) <= now) this.waiting.delete(id);
    }
  }

  /** Gives the approval that has this id: this very one, unless another call added it first. */
  async add(approval: StoredApproval): Promise<StoredApproval> {
    const refused = await this.quota.refusalFor(approval.caller.id);
    if (refused) throw refused;
    try {
      this.quota.charge(approval.caller.id, await this.write(approval, 0));
      return approval;
    } catch (error) {
      const first = isWriteConflict(error) && (await this.get(approval.id));
      if (!first) throw error;
      return first;
    }
  }

  /**
   * Stores what `decide` makes of an approval, and gives it; undefined if there is none. `decide`
   * runs again after a lost race, may throw to refuse, and returns its argument for no change.
   */
  change(
    id: string,
    decide: (approval: StoredApproval) => StoredApproval,
  ): Promise<StoredApproval | undefined> {
    return retryUpdate(async () => {
      const entry = await this.bucket.get(id);
      if (entry?.operation !== 'PUT') return undefined;
      const before = FORMAT.decode(entry.string());
      const after = decide(before);
      if (after !== before) await this.write(after, entry.revision);
      return after;
    }, KEEP_TRYING_MS);
  }

  get(id: string): Promise<StoredApproval | undefined> {
    return this.change(id, (approval) => approval);
  }

  /** Gives the bytes that it takes. */
  private async write(approval: StoredApproval, after: number): Promise<number> {
    const subject = `$KV.${BUCKET}.${approval.id}`;
    const body = FORMAT.encode({ ...approval, has_ttl: true });
    const ttlMs = keptUntil(approval) - Date.now();
    try {
      await this.storage.compareAndSet({ subject, after, body, ttlMs });
    } catch (error) {
      if (!(error instanceof JetStreamApiError && error.code === TTL_DISABLED)) throw error;
      const plain = FORMAT.encode({ ...approval, has_ttl: undefined });
      await this.storage.compareAndSet({ subject, after, body: plain });
    }
    return bytesOf(body);
  }

  /** Those that were stored without a time to live get one, or they would stay for a month. */
  private async tidy(): Promise<void> {
    this.longLived.expire(Date.now());
    if (this.withoutTtl.size === 0) return;
    const { streams } = await this.storage.manager();
    if (!(await streams.info(`KV_${BUCKET}`)).config.allow_msg_ttl) return;
    for (const id of [...this.withoutTtl].slice(0, MAX_TTLS_AT_ONCE)) {
      if (!this.withoutTtl.has(id)) continue;
      await this.change(id, (each) => (each.has_ttl ? each : { ...each }));
      this.withoutTtl.delete(id);
    }
  }

  private apply(id: string, value: string): void {
    this.waiting.delete(id);
    this.longLived.delete(id);
    this.withoutTtl.delete(id);
    if (value === '') return;

    const approval = FORMAT.decode(value);
    const { state, caller } = approval;
    if (state === 'pending' || state === 'granted' || isRefusedByOperator(approval)) {
      this.waiting.set(id, { ...approval, input: undefined, sealed_call: undefined });
    }
    if (isLongLived(approval)) {
      const held = { caller: caller.id, bytes: bytesOf(value), until: keptUntil(approval) };
      this.longLived.set(id, held);
    }
    if (!approval.has_ttl) this.withoutTtl.add(id);
  }

  private reset(): void {
    this.waiting.clear();
    this.longLived.expire(Infinity);
    this.withoutTtl.clear();
  }
}

function bytesOf(value: string): number {
  return ENTRY_OVERHEAD_BYTES + Buffer.byteLength(value);
}
