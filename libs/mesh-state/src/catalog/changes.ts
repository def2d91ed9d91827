import type { Storage } from '#service-kit';

export interface BucketChange {
  key: string;
  /** Empty for a deletion. */
  value: Buffer;
  sequence: number;
}

/**
 * The latest change to each key of a bucket, oldest first, straight from the stream's leader.
 * @param keys A NATS subject that the keys must match.
 */
export async function* changesIn(
  storage: Storage,
  bucket: string,
  afterSequence: number,
  keys = '>',
): AsyncGenerator<BucketChange> {
  const { streams } = await storage.manager();
  const prefix = `$KV.${bucket}.`;
  const nextAfter = (sequence: number) => {
    const next = { seq: sequence + 1, next_by_subj: prefix + keys };
    return streams.getMessage(`KV_${bucket}`, next);
  };
  let message = await nextAfter(afterSequence);
  for (; message; message = await nextAfter(message.seq)) {
    const key = message.subject.slice(prefix.length);
    yield { key, value: Buffer.from(message.data), sequence: message.seq };
  }
}
