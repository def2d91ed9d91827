import { DiscardPolicy } from '@nats-io/jetstream';
import { type KV, Kvm } from '@nats-io/kv';
import { nanos } from '@nats-io/transport-node';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { firstPartitions, IDEMPOTENCY_WINDOW_MS, partitionName } from '#protocol';
import { ConfigError, partitionCountOf, Storage } from '#service-kit';
import { RouterConfig } from '../router.config.js';
import { BucketWriter } from './bucket-writer.js';

const CLAIMS_BUCKET = 'skillbus_writes';

/** What a change must name to succeed. That of an entry which was never written is 0. */
type Revision = number;

/** An entry that was deleted has a revision, but no value. */
export type Entry =
  | { revision: Revision; value: string; storedAt: number }
  | { revision: Revision; value?: undefined };

interface Bucket {
  name: string;
  kv: KV;
  writer: BucketWriter;
}

/**
 * The buckets that share out the claims. With another count a key would lead to another bucket,
 * and its write could run twice. So the count is a part of every key, and a bucket is made to take
 * only keys with its own: the broker itself refuses a router that counts differently.
 */
@Injectable()
export class ClaimBuckets implements OnModuleInit {
  private buckets!: [Bucket, ...Bucket[]];

  constructor(
    private readonly storage: Storage,
    private readonly config: RouterConfig,
  ) {}

  /** The first router fixes the count. One that is given none takes the broker's. */
  async onModuleInit(): Promise<void> {
    const { storage, config } = this;
    const count = await ensureBucket(storage, 0, config.writePartitions ?? 1);
    requireCount(count, config.writePartitions ?? count);
    const open = async (partition: number): Promise<Bucket> => {
      const name = partitionName(CLAIMS_BUCKET, partition);
      const kv = await new Kvm(storage.client).open(name);
      return { name, kv, writer: new BucketWriter(storage) };
    };

    this.buckets = [await open(0)];
    for (const partition of firstPartitions(count).slice(1)) {
      requireCount(await ensureBucket(storage, partition, count), count);
      this.buckets.push(await open(partition));
    }
  }

  async read(id: string): Promise<Entry> {
    const { bucket, key } = this.locate(id);
    const entry = await bucket.kv.get(key);
    if (entry?.operation !== 'PUT') return { revision: entry?.revision ?? 0 };
    return { revision: entry.revision, value: entry.string(), storedAt: entry.created.getTime() };
  }

  /** Rejects with a write conflict if the entry is no longer at that revision. */
  write(id: string, value: string, revision: Revision, caller = ''): Promise<Revision> {
    const { bucket, key } = this.locate(id);
    const subject = `$KV.${bucket.name}.${key}`;
    return bucket.writer.write({ subject, after: revision, body: value }, caller);
  }

  /** Rejects as `write` does. */
  delete(id: string, revision: Revision): Promise<void> {
    const { bucket, key } = this.locate(id);
    return bucket.kv.delete(key, { previousSeq: revision });
  }

  /** An id ends in a SHA-256. */
  private locate(id: string): { bucket: Bucket; key: string } {
    const { buckets } = this;
    const partition = parseInt(id.slice(-8), 16) % buckets.length;
    return { bucket: buckets[partition] ?? buckets[0], key: `of${buckets.length}.${id}` };
  }
}

/** Gives the count that the bucket was made for, which is `count` if it is new. */
async function ensureBucket(storage: Storage, partition: number, count: number): Promise<number> {
  const bucket = partitionName(CLAIMS_BUCKET, partition);
  const name = `KV_${bucket}`;
  // As the KV client would make it, but for the narrower subject.
  await storage.stream({
    name,
    subjects: [`$KV.${bucket}.of${count}.>`],
    max_msgs_per_subject: 1,
    max_age: nanos(IDEMPOTENCY_WINDOW_MS),
    discard: DiscardPolicy.New,
    allow_rollup_hdrs: true,
    allow_atomic: true,
    // A direct read may be answered by a replica that lags.
    allow_direct: false,
  });
  const { streams } = await storage.manager();
  const found = partitionCountOf(await storage.setUp(name, () => streams.info(name)));
  if (found !== undefined) return found;
  throw new ConfigError(`The broker's bucket ${bucket} was not made by this release of Skillbus.`);
}

function requireCount(found: number, wanted: number): void {
  if (found === wanted) return;
  throw new ConfigError(
    `The broker keeps idempotency keys in ${found} partitions, not ${wanted}, and with another ` +
      `count a write could run twice. Set SKILLBUS_WRITE_PARTITIONS to ${found}, or see docs/guides/scaling.md.`,
  );
}
