import {
  BATCH_HEADER,
  type BatchedRequest,
  type Body,
  MAX_BATCH_BYTES,
  MAX_BATCH_REQUESTS,
  packRequests,
  unpackReplies,
} from './batch-format.js';
import { InFlightMap } from './in-flight/in-flight-map.js';
import type { Delivery, Requester, SendOptions } from './requester.js';

interface BatchedReply {
  data: Uint8Array;
  /** Where to acknowledge it. One that came in a batch has none. */
  reply?: string;
}

export type BatchedDelivery = Delivery<BatchedReply>;

interface Waiting extends BatchedRequest {
  timeoutMs: number;
  /** Unset once it has been called. */
  resolve?: (delivery: BatchedDelivery) => void;
}

interface Batch {
  requests: Waiting[];
  bytes: number;
}

const LOST = { status: 'lost' } as const;

/**
 * Puts the requests for one subject that are made in the same turn into one message, as a message
 * costs the broker and both ends more than a small call does. None waits for another: replies that
 * are ready early come with the batch's heartbeats.
 */
export class Batcher {
  private readonly open = new InFlightMap<string, Batch>();

  constructor(private readonly requester: Requester) {}

  /** One replica gets the whole batch. `batchSize` is how many requests may go to it together. */
  send(
    subject: string,
    body: Body,
    options: SendOptions,
    batchSize = MAX_BATCH_REQUESTS,
  ): Promise<BatchedDelivery> {
    const bytes = Buffer.byteLength(body);
    if (batchSize <= 1 || bytes > MAX_BATCH_BYTES / 2) {
      return this.requester.send(subject, body, options);
    }
    return new Promise((resolve) => {
      const batch = this.open.get(subject) ?? this.begin(subject);
      const { headers = {}, timeoutMs } = options;
      batch.requests.push({ headers, body, timeoutMs, resolve });
      batch.bytes += bytes;
      const hasRoom = batch.requests.length < Math.min(batchSize, MAX_BATCH_REQUESTS);
      if (!hasRoom || batch.bytes > MAX_BATCH_BYTES / 2) this.flush(subject);
    });
  }

  private begin(subject: string): Batch {
    const batch: Batch = { requests: [], bytes: 0 };
    this.open.set(subject, batch);
    // By the next tick, every request caused by the same socket read has joined the batch.
    process.nextTick(() => this.flush(subject));
    return batch;
  }

  private flush(subject: string): void {
    const requests = this.open.get(subject)?.requests ?? [];
    this.open.delete(subject);
    const [first] = requests;
    if (!first) return;
    const exchange =
      requests.length === 1
        ? this.requester.send(subject, first.body, first)
        : this.exchange(subject, requests);
    void exchange.catch(() => LOST).then((delivery) => settleAll(requests, delivery));
  }

  /** Gives what became of the requests that got no reply of their own. */
  private async exchange(subject: string, requests: Waiting[]): Promise<BatchedDelivery> {
    const timeoutMs = Math.max(...requests.map((request) => request.timeoutMs));
    const sooner = requests
      .filter((request) => request.timeoutMs < timeoutMs)
      .map((request) =>
        setTimeout(() => settle(request, { status: 'timed_out' }), request.timeoutMs),
      );
    try {
      const delivery = await this.requester.send(subject, packRequests(requests), {
        timeoutMs,
        headers: { [BATCH_HEADER]: String(requests.length) },
        onProgress: (data) => distribute(data, requests),
      });
      if (delivery.status !== 'answered') return delivery;
      distribute(delivery.message.data, requests);
      return LOST;
    } finally {
      for (const timer of sooner) clearTimeout(timer);
    }
  }
}

function distribute(packed: Uint8Array, requests: Waiting[]): void {
  try {
    const { replies, open } = unpackReplies(packed);
    for (const { position, body } of replies) {
      settle(requests[position], { status: 'answered', message: { data: body } });
    }
    // Their replies were in a message that never came.
    const closed = requests.filter(({ resolve }, position) => resolve && !open.includes(position));
    settleAll(closed, LOST);
  } catch {
    settleAll(requests, LOST);
  }
}

function settleAll(requests: Waiting[], delivery: BatchedDelivery): void {
  for (const request of requests) settle(request, delivery);
}

/** Node reports each promise that is resolved twice, at some cost. */
function settle(request: Waiting | undefined, delivery: BatchedDelivery): void {
  if (!request?.resolve) return;
  request.resolve(delivery);
  request.resolve = undefined;
}
