import { EventEmitter } from 'node:events';
import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import type { Contract } from '#contract';
import type { SearchRule } from '#protocol';
import { coalesce, Lifecycle, Logger, NewerFormatError, Storage, within } from '#service-kit';
import { BucketFollower } from './bucket-follower.js';
import {
  CATALOG_BUCKET,
  type Domain,
  type Entries,
  ENTRY_FORMAT,
  type EntryKind,
  type Release,
  type SkillVersion,
  type StoredConnection,
  type StoredKey,
  type StoredReview,
  versionId,
} from './entries.js';
import { defaultLineOf } from './lines.js';

const CONFIRM_INTERVAL_MS = 500;
const MAX_UNCONFIRMED_MS = 30_000;
const REFRESH_WAIT_MS = 250;

/** This process's copy of the registry. Lookups never leave memory, so calls work without the registry. */
@Injectable()
export class Catalog implements OnModuleInit, OnModuleDestroy {
  /** Emits `change` with the kind and id of each entry that is added, replaced or removed. */
  readonly events = new EventEmitter<{ change: [kind: EntryKind, id: string] }>();

  private readonly entries: { [Kind in EntryKind]: Map<string, Entries[Kind]> } = {
    version: new Map(),
    release: new Map(),
    key: new Map(),
    domain: new Map(),
    connection: new Map(),
    rule: new Map(),
    review: new Map(),
  };
  private follower!: BucketFollower;
  private confirmedAt = 0;

  constructor(
    private readonly storage: Storage,
    private readonly lifecycle: Lifecycle,
    private readonly logger: Logger,
  ) {}

  async onModuleInit(): Promise<void> {
    const bucket = await this.storage.bucket(CATALOG_BUCKET);
    const { streams } = await this.storage.manager();
    const listener = { apply: this.apply.bind(this), reset: this.reset.bind(this) };
    this.follower = new BucketFollower(CATALOG_BUCKET, bucket, streams, listener, this.logger);
    await this.storage.setUp(CATALOG_BUCKET, () => this.confirm());

    this.lifecycle.requireForReadiness(() =>
      this.isCurrent ? undefined : 'the catalog has not been confirmed for 30 s',
    );
    void this.lifecycle.repeat(CONFIRM_INTERVAL_MS, this.confirm, (err) => {
      const level = err instanceof NewerFormatError ? 'error' : 'warn';
      this.logger[level](`Cannot confirm the catalog: ${String(err)}`);
    });
  }

  onModuleDestroy(): void {
    (this.follower as BucketFollower | undefined)?.stop();
  }

  /** False when a key may have been revoked, or a skill disabled, without this copy knowing. */
  get isCurrent(): boolean {
    return Date.now() - this.confirmedAt < MAX_UNCONFIRMED_MS;
  }

  /** Rises with every change. */
  get revision(): number {
    return this.follower.revision;
  }

  /** How many entries there are, of every kind. */
  get size(): number {
    return Object.values(this.entries).reduce((sum, entries) => sum + entries.size, 0);
  }

  key(id: string): StoredKey | undefined {
    return this.entries.key.get(id);
  }

  keys(): Iterable<StoredKey> {
    return this.entries.key.values();
  }

  domain(name: string): Domain | undefined {
    return this.entries.domain.get(name);
  }

  domains(): Iterable<Domain> {
    return this.entries.domain.values();
  }

  get hasConnections(): boolean {
    return this.entries.connection.size > 0;
  }

  connection(name: string): StoredConnection | undefined {
    return this.entries.connection.get(name);
  }

  /** By name. */
  connections(): StoredConnection[] {
    return [...this.entries.connection.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
  }

  /** By name, so that every replica applies them in the same order. */
  rules(): SearchRule[] {
    return [...this.entries.rule.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
  }

  reviews(): Iterable<StoredReview> {
    return this.entries.review.values();
  }

  release(name: string): Release | undefined {
    return this.entries.release.get(name);
  }

  releases(): Iterable<Release> {
    return this.entries.release.values();
  }

  version(name: string, version: string): SkillVersion | undefined {
    return this.entries.version.get(versionId(name, version));
  }

  /** The version for callers who name none. */
  defaultVersion(release: Release | undefined): SkillVersion | undefined {
    const live = defaultLineOf(release)?.live;
    return release && live !== undefined ? this.version(release.name, live) : undefined;
  }

  /** What agents are shown of a skill: its default version, unless it is disabled. */
  offered(name: string): SkillVersion | undefined {
    const release = this.release(name);
    return release?.disabled ? undefined : this.defaultVersion(release);
  }

  /** Of each line's live version and canary. */
  contractsInTraffic({ name, lines }: Release): Contract[] {
    return Object.values(lines)
      .flatMap(({ live, rollout }) => [live, rollout?.version])
      .flatMap((version) => this.version(name, version ?? '')?.contract ?? []);
  }

  /**
   * Resolves once the copy holds everything stored before this call. Callers that come together
   * share one round trip, so that many unknown keys do not flood the broker.
   */
  readonly confirm = coalesce(async () => {
    const askedAt = Date.now();
    await this.follower.confirm();
    this.confirmedAt = askedAt;
  });

  /** A brief, best-effort `confirm` before saying "unknown": it may have been created just now. */
  async refresh(): Promise<void> {
    await within(REFRESH_WAIT_MS, this.confirm()).catch(() => undefined);
  }

  private apply(key: string, value: string): void {
    const kind = key.slice(0, key.indexOf('.'));
    if (!this.isKind(kind)) return;
    const id = key.slice(kind.length + 1);
    const entries: Map<string, Entries[EntryKind]> = this.entries[kind];
    const entry = value === '' ? undefined : ENTRY_FORMAT.decode(value);
    if (entry && !('retired' in entry)) entries.set(id, entry);
    else entries.delete(id);
    this.events.emit('change', kind, id);
  }

  private reset(): void {
    for (const [kind, entries] of Object.entries(this.entries)) {
      for (const id of [...entries.keys()]) this.apply(`${kind}.${id}`, '');
    }
  }

  private isKind(kind: string): kind is EntryKind {
    return Object.hasOwn(this.entries, kind);
  }
}
