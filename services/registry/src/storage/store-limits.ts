import { DiscardPolicy, type StreamInfo } from '@nats-io/jetstream';
import { nanos } from '@nats-io/transport-node';
import { Injectable, type OnApplicationBootstrap, type OnModuleInit } from '@nestjs/common';
import { growAuditStream } from '#mesh-state';
import { LONGEST_APPROVAL_MS, MEBIBYTE } from '#protocol';
import {
  BackgroundLoops,
  DEFAULT_STORE_BYTES,
  isOutOfRoom,
  limitVariableOf,
  Logger,
  partitionCountOf,
  Storage,
  streamsOf,
} from '#service-kit';
import { RegistryConfig } from '../registry.config.js';

/** The smallest first, so that each gets a limit on a broker that has little room. */
const BUCKETS = [
  'connections',
  'catalog',
  'approvals',
  'files',
  'runs',
  'writes',
  'attachments',
] as const;

type Bucket = (typeof BUCKETS)[number];

const INTERVAL_MS = 2000;
const APPROVALS_MAX_AGE_MS = LONGEST_APPROVAL_MS + 2 * 86_400_000;
/** More than can be written between measuring a bucket and limiting it. */
const LEAST_HEADROOM_BYTES = 64 * MEBIBYTE;

/**
 * Gives the broker's stores their sizes, which only the registry has the permission to change. A
 * limit is never lowered, nor set below what is stored: the broker would drop the oldest entries.
 */
@Injectable()
export class StoreLimits implements OnModuleInit, OnApplicationBootstrap {
  private readonly warned = new Set<Bucket>();

  constructor(
    private readonly storage: Storage,
    private readonly config: RegistryConfig,
    private readonly loops: BackgroundLoops,
    private readonly logger: Logger,
  ) {}

  /** Here and not in the audit service, as more room is needed most while that one cannot start. */
  onModuleInit(): Promise<void> {
    return growAuditStream(this.storage, this.config);
  }

  /** Again and again, as routers create their buckets whenever they start. */
  onApplicationBootstrap(): void {
    this.loops.every(INTERVAL_MS, "limiting the broker's stores", () => [this.updateAll()]);
  }

  private async updateAll(): Promise<void> {
    for (const bucket of BUCKETS) {
      for (const info of await streamsOf(this.storage, bucket)) {
        if (bucket === 'writes') await this.allowBatches(info);
        if (bucket === 'approvals') await this.allowLongApprovals(info);
        await this.limit(bucket, info);
      }
    }
  }

  /** Release 0.1.0 made the claims' buckets without this, and a router may not change a stream. */
  private async allowBatches({ config }: StreamInfo): Promise<void> {
    if (config.allow_atomic) return;
    const { streams } = await this.storage.manager();
    await streams.update(config.name, { allow_atomic: true });
  }

  /** Routers give each approval its own time to live, which the bucket's must not cut short. */
  private async allowLongApprovals({ config }: StreamInfo): Promise<void> {
    if (config.allow_msg_ttl) return;
    const { streams } = await this.storage.manager();
    const max_age = config.max_age && Math.max(config.max_age, nanos(APPROVALS_MAX_AGE_MS));
    await streams.update(config.name, { allow_msg_ttl: true, max_age });
  }

  private async limit(bucket: Bucket, info: StreamInfo): Promise<void> {
    const { name, max_bytes: limit } = info.config;
    const setting = this.config[`${bucket}Bytes`];
    const total = setting ?? DEFAULT_STORE_BYTES[bucket];
    const wanted = Math.ceil(total / (partitionCountOf(info) ?? 1));
    const isKept = limit >= 0 && (setting === undefined || limit >= wanted);
    if (isKept) return;

    const given = limit < 0 ? await this.setFirst(name, wanted) : await this.set(name, wanted);
    if (given || this.warned.has(bucket)) return;
    this.warned.add(bucket);
    this.logger.warn(
      `The broker has no room for all of ${limitVariableOf(bucket)}. ` +
        'Give JetStream more storage, or lower that setting.',
    );
  }

  /** Leaves room to grow, even in a bucket that is over `wanted`. False if it had to settle for less. */
  private async setFirst(name: string, wanted: number): Promise<boolean> {
    const stored = await this.bytesIn(name);
    const headroom = Math.max(wanted - stored, stored);
    if (await this.set(name, stored + headroom)) return true;
    for (let less = headroom / 2; less >= LEAST_HEADROOM_BYTES; less /= 2) {
      if (await this.set(name, (await this.bytesIn(name)) + Math.floor(less))) break;
    }
    return false;
  }

  /** False if the broker has no room. */
  private async set(name: string, max_bytes: number): Promise<boolean> {
    const { streams } = await this.storage.manager();
    try {
      await streams.update(name, { max_bytes, discard: DiscardPolicy.New });
      return true;
    } catch (error) {
      if (isOutOfRoom(error)) return false;
      throw error;
    }
  }

  private async bytesIn(name: string): Promise<number> {
    const { streams } = await this.storage.manager();
    return (await streams.info(name)).state.bytes;
  }
}
