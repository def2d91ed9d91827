import pRetry from 'p-retry';
import type { KV } from '@nats-io/kv';
import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { MEBIBYTE } from '#protocol';
import {
  BackgroundLoops,
  coalesce,
  isWriteConflict,
  Logger,
  Storage,
  storedFormat,
} from '#service-kit';
import { BucketFollower } from '../catalog/bucket-follower.js';
import { MeshKey } from '../sealing/mesh-key.js';
import { type StoredSignIn, lastUseOf } from './sign-in.js';

export const LONGEST_SIGN_IN_MS = 30 * 86_400_000;

/** After its last refresh. An expired one stays, so that its jobs can tell it from a revoked one. */
const RETENTION_MS = LONGEST_SIGN_IN_MS + 86_400_000;
const BUCKET = 'skillbus_sign_ins';
const BUCKET_BYTES = 128 * MEBIBYTE;
const FORMAT = storedFormat<StoredSignIn>('A sign-in', 1);
const CONFIRM_INTERVAL_MS = 1000;
const RETRY_CONFLICTS = {
  retries: 10,
  minTimeout: 10,
  maxTimeout: 200,
  shouldRetry: ({ error }: { error: Error }) => isWriteConflict(error),
};

/** The sign-ins of MCP clients, apart from the catalog, and a copy of them in memory. */
@Injectable()
export class SignInStore implements OnModuleDestroy {
  private readonly copy = new Map<string, StoredSignIn>();
  private bucket!: KV;
  private follower?: BucketFollower;

  constructor(
    private readonly storage: Storage,
    private readonly meshKey: MeshKey,
    private readonly loops: BackgroundLoops,
    private readonly logger: Logger,
  ) {}

  /** A service that may read sign-ins calls this as it starts. Without the mesh's key there are none. */
  async open(): Promise<void> {
    if (this.meshKey.id === undefined) return;
    this.bucket = await this.storage.bucket(BUCKET, { ttl: RETENTION_MS, max_bytes: BUCKET_BYTES });
    const { streams } = await this.storage.manager();
    const listener = { apply: this.apply.bind(this), reset: () => this.copy.clear() };
    this.follower = new BucketFollower(BUCKET, this.bucket, streams, listener, this.logger);
    await this.storage.setUp(BUCKET, this.catchUp);
    this.loops.every(CONFIRM_INTERVAL_MS, 'following sign-ins', () => [
      this.catchUp().then(() => this.forgetDropped()),
    ]);
  }

  onModuleDestroy(): void {
    this.follower?.stop();
  }

  /** Resolves once the copy has everything that was stored before this call. */
  readonly catchUp = coalesce(async () => this.follower?.confirm());

  /** From the copy. It may have expired. */
  known(id: string): StoredSignIn | undefined {
    return this.copy.get(id);
  }

  /** Some may have expired. */
  async all(): Promise<StoredSignIn[]> {
    await this.catchUp();
    return [...this.copy.values()];
  }

  /** From the broker. */
  get(id: string): Promise<StoredSignIn | undefined> {
    return this.change(id, (signIn) => signIn);
  }

  async add(signIn: StoredSignIn): Promise<void> {
    await this.bucket.create(signIn.id, FORMAT.encode(signIn));
  }

  /**
   * Stores what `decide` makes of a sign-in, or deletes it for `undefined`. It runs again after a
   * lost race. Gives the sign-in as it was before, or undefined if there is none.
   */
  change(
    id: string,
    decide: (signIn: StoredSignIn) => StoredSignIn | undefined,
  ): Promise<StoredSignIn | undefined> {
    const { bucket } = this;
    return pRetry(async () => {
      const entry = await bucket.get(id);
      if (entry?.operation !== 'PUT') return undefined;
      const before = FORMAT.decode(entry.string());
      const after = decide(before);
      if (!after) await bucket.delete(id, { previousSeq: entry.revision });
      else if (after !== before) await bucket.update(id, FORMAT.encode(after), entry.revision);
      return before;
    }, RETRY_CONFLICTS);
  }

  /** The broker tells no watcher when it drops an old entry. */
  private forgetDropped(): void {
    const oldest = new Date(Date.now() - RETENTION_MS).toISOString();
    for (const [id, signIn] of this.copy) if (lastUseOf(signIn) < oldest) this.copy.delete(id);
  }

  private apply(id: string, value: string): void {
    if (value === '') this.copy.delete(id);
    else this.copy.set(id, FORMAT.decode(value));
  }
}
