import { randomBytes } from 'node:crypto';
import pRetry from 'p-retry';
import {
  type ApiError,
  jetstream,
  JetStreamApiCodes,
  JetStreamApiError,
  type JetStreamClient,
  type JetStreamManager,
  jetstreamManager,
  PubHeaders,
  type StreamConfig,
} from '@nats-io/jetstream';
import { type KV, Kvm, type KvOptions } from '@nats-io/kv';
import { MsgHdrsImpl } from '@nats-io/transport-node';
import { Injectable } from '@nestjs/common';
import { Broker } from './broker.js';
import { ConfigError } from './config.js';
import { ServiceConfig } from './service.config.js';
import { NewerFormatError } from './stored-format.js';

/** Short, so that a request that fell into a leader election is soon sent again. */
const REQUEST_TIMEOUT_MS = 2000;
const SETUP_TIMEOUT_MS = 60_000;

export interface OutgoingMessage {
  subject: string;
  /** It is stored only if its subject's last message has this sequence, which is 0 for none. */
  after?: number;
  headers?: Record<string, string>;
  body: string | Uint8Array;
  /** When the broker drops it, in a stream that has `allow_msg_ttl`. It is at least a second. */
  ttlMs?: number;
}

interface Acknowledgement {
  seq: number;
  /** How many messages an atomic batch had. */
  count?: number;
}

/** JetStream streams and buckets. Whichever service needs one first creates it. */
@Injectable()
export class Storage {
  readonly client: JetStreamClient;
  private managerOnce?: Promise<JetStreamManager>;

  constructor(
    private readonly broker: Broker,
    private readonly config: ServiceConfig,
  ) {
    this.client = jetstream(broker.connection, { timeout: REQUEST_TIMEOUT_MS });
  }

  manager(): Promise<JetStreamManager> {
    const options = { timeout: REQUEST_TIMEOUT_MS, checkAPI: false };
    return (this.managerOnce ??= jetstreamManager(this.broker.connection, options));
  }

  /** Adds a message to a stream, which keeps one copy of each id. */
  async append(subject: string, id: string, body: string | Uint8Array): Promise<void> {
    await this.publish(subject, body, { [PubHeaders.MsgIdHdr]: id });
  }

  /** Gives the message's sequence, or rejects with a write conflict. */
  async compareAndSet(message: OutgoingMessage): Promise<number> {
    return (await this.publish(message.subject, message.body, headersOf(message))).seq;
  }

  /**
   * Stores all of the messages or none, in a stream that has `allow_atomic`. Gives the sequence of
   * the first, which the others follow. Only a `JetStreamApiError` proves that none was stored.
   */
  async compareAndSetAll(messages: OutgoingMessage[]): Promise<number> {
    const last = messages.at(-1);
    if (!last || !this.broker.requester.connected) throw new Error('No batch could be sent.');
    const id = randomBytes(12).toString('base64url');
    const inBatch = (message: OutgoingMessage, position: number): Record<string, string> => ({
      ...headersOf(message),
      'Nats-Batch-Id': id,
      'Nats-Batch-Sequence': String(position),
    });
    // The client's `startBatch` would wait for an answer to the first message.
    for (const [index, message] of messages.slice(0, -1).entries()) {
      const headers = new MsgHdrsImpl();
      for (const [name, value] of Object.entries(inBatch(message, index + 1))) {
        headers.headers.set(name, [value]);
      }
      this.broker.connection.publish(message.subject, Buffer.from(message.body), { headers });
    }
    const commit = { ...inBatch(last, messages.length), 'Nats-Batch-Commit': '1' };
    const { seq, count } = await this.publish(last.subject, last.body, commit);
    // A broker from before atomic batches would acknowledge the last message alone.
    if (count !== messages.length) throw new Error('The broker did not confirm the whole batch.');
    return seq - count + 1;
  }

  bucket(name: string, options: Partial<KvOptions> = {}): Promise<KV> {
    return this.setUp(name, () =>
      new Kvm(this.client).create(name, {
        replicas: this.config.streamReplicas,
        // A direct read may be answered by a replica that lags.
        allow_direct: false,
        ...options,
      }),
    );
  }

  /** An existing stream is left as it is, since an operator may have tuned it. */
  async stream(config: Partial<StreamConfig> & { name: string }): Promise<void> {
    const { streams } = await this.manager();
    await this.setUp(config.name, () =>
      streams.info(config.name).catch((error: unknown) => {
        if (!hasApiCode(error, JetStreamApiCodes.StreamNotFound)) throw error;
        return streams.add({ num_replicas: this.config.streamReplicas, ...config });
      }),
    );
  }

  /** Keeps trying while a cluster that has just started elects its leaders. */
  async setUp<Result>(name: string, create: () => Promise<Result>): Promise<Result> {
    const { info } = this.broker.connection;
    if (info && !info.jetstream) {
      throw new ConfigError('The broker at SKILLBUS_NATS_URL has no JetStream. Enable it there.');
    }
    if (info && !info.cluster && this.config.streamReplicas > 1) {
      throw new ConfigError('SKILLBUS_STREAM_REPLICAS must be 1, as the broker is not a cluster.');
    }
    try {
      return await pRetry(create, {
        retries: Infinity,
        minTimeout: 100,
        maxTimeout: 1000,
        maxRetryTime: SETUP_TIMEOUT_MS,
        shouldRetry: ({ error }) => !(error instanceof NewerFormatError || isOutOfRoom(error)),
      });
    } catch (cause) {
      if (isOutOfRoom(cause)) {
        throw new ConfigError(
          `The broker has no room for ${name}. JetStream reserves each stream's whole size, within ` +
            "max_file_store or else 75% of its disk's free space. Give it more, or set a lower " +
            'SKILLBUS_AUDIT_STREAM_BYTES (1 GiB by default) on every service.',
          { cause },
        );
      }
      throw new Error(`JetStream could not set up ${name}: ${String(cause)}`, { cause });
    }
  }

  /** The client's `publish` takes a stack trace for every request, which costs as much as a call. */
  private async publish(
    subject: string,
    body: string | Uint8Array,
    headers: Record<string, string>,
  ): Promise<Acknowledgement> {
    const options = { timeoutMs: REQUEST_TIMEOUT_MS, headers, heartbeats: false };
    const delivery = await this.broker.requester.send(subject, body, options);
    if (delivery.status !== 'answered') throw new Error(`No stream answered on ${subject}.`);
    const { error, seq, count } = delivery.message.json<
      Partial<Acknowledgement> & { error?: ApiError }
    >();
    if (error) throw new JetStreamApiError(error);
    if (seq === undefined) throw new Error(`What answered on ${subject} is not a stream.`);
    return { seq, count };
  }
}

function headersOf({ after, ttlMs, headers }: OutgoingMessage): Record<string, string> {
  const all = { ...headers };
  if (after !== undefined) all[PubHeaders.ExpectedLastSubjectSequenceHdr] = String(after);
  if (ttlMs !== undefined) all[PubHeaders.MessageTTL] = `${Math.max(1, Math.ceil(ttlMs / 1000))}s`;
  return all;
}

/** Whether a KV `create` or a revision-checked `update` lost to another writer. */
export function isWriteConflict(error: unknown): boolean {
  return (
    hasApiCode(error, JetStreamApiCodes.StreamWrongLastSequence) ||
    hasApiCode(error, JetStreamApiCodes.StreamWrongLastSequenceUnknown)
  );
}

/** Whether the broker could not reserve a stream's size. A cluster says so only in its message. */
export function isOutOfRoom(error: unknown): boolean {
  return error instanceof JetStreamApiError && error.message.includes('insufficient storage');
}

function hasApiCode(error: unknown, code: number): boolean {
  return error instanceof JetStreamApiError && error.code === code;
}
