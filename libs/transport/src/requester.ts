import { randomBytes, randomUUID } from 'node:crypto';
import {
  AuthorizationError,
  type Msg,
  MsgHdrsImpl,
  type NatsConnection,
} from '@nats-io/transport-node';
import { heartbeatSubject } from '#protocol';
import type { Body, Headers } from './batch-format.js';
import { InFlightMap } from './in-flight/in-flight-map.js';

/** Names an inbox whose `heartbeatSubject` gets an empty message at intervals while work goes on. */
export const HEARTBEAT_HEADER = 'Heartbeat';
export const HEARTBEAT_INTERVAL_MS = 500;

/** Counted in intervals, not in time, so that a pause of this process is not blamed on the peer. */
const MAX_SILENT_INTERVALS = 6;
const NO_RESPONDERS = 503;

export type Delivery<Message = Msg> =
  | { status: 'answered'; message: Message }
  /** Certainly not delivered: nobody listens, or there is no connection. */
  | { status: 'not_delivered' }
  /** Perhaps delivered, but whoever took it has stopped sending heartbeats. */
  | { status: 'lost' }
  | { status: 'timed_out' };

export interface SendOptions {
  timeoutMs: number;
  headers?: Headers;
  /** False for a stream, which sends none, and would store the header that asks for them. */
  heartbeats?: boolean;
  /** Called with the data of each heartbeat that has any. */
  onProgress?: (data: Uint8Array) => void;
}

interface Pending {
  silentIntervals: number;
  onProgress: SendOptions['onProgress'];
  settle(delivery: Delivery): void;
}

/**
 * Request and reply over one inbox subscription. Unlike the stock `request()`, it tells a peer that
 * has died from one that is slow, and a request that was never delivered from one that may have been.
 */
export class Requester {
  /** Whether the broker has turned its credentials down since it was last connected. */
  isRefused = false;
  private readonly inbox: string;
  private readonly pending = new InFlightMap<string, Pending>();
  private nextToken = 0;
  private isConnected = true;

  constructor(
    private readonly connection: NatsConnection,
    inboxPrefix: string,
  ) {
    // Anyone who can guess an inbox can name it as a reply subject and have a service write to it.
    this.inbox = `${inboxPrefix}.${randomBytes(16).toString('hex')}`;
    connection.subscribe(`${this.inbox}.*`, {
      callback: (error, message) => {
        if (!error) this.receive(message);
      },
    });
    connection.subscribe(heartbeatSubject('*', `${this.inbox}.*`), {
      callback: (error, message) => {
        if (!error) this.receiveHeartbeat(message);
      },
    });
    void this.followConnection();
  }

  get connected(): boolean {
    return this.isConnected && !this.connection.isClosed() && !this.connection.isDraining();
  }

  /** Rejects only for a request that cannot be sent at all, such as one over `max_payload`. */
  send(subject: string, body: Body, options: SendOptions): Promise<Delivery> {
    if (!this.connected) return Promise.resolve({ status: 'not_delivered' });

    return new Promise((resolve) => {
      const { heartbeats = true, onProgress } = options;
      // Every receiver learns the inbox, and must not be able to write into another's exchange.
      const reply = `${this.inbox}.${onProgress ? randomUUID() : this.nextToken++}`;
      const headers = new MsgHdrsImpl();
      // The library's `append` searches all names for each one that it adds.
      if (heartbeats) headers.headers.set(HEARTBEAT_HEADER, [reply]);
      for (const [name, value] of Object.entries(options.headers ?? {})) {
        headers.headers.set(name, [MsgHdrsImpl.validHeaderValue(value)]);
      }
      const bytes = typeof body === 'string' ? Buffer.from(body) : body;
      this.connection.publish(subject, bytes, { reply, headers });

      const settle = (delivery: Delivery): void => {
        clearTimeout(timer);
        this.pending.delete(reply);
        resolve(delivery);
      };
      const timer = setTimeout(settle, options.timeoutMs, { status: 'timed_out' } as const);
      this.pending.set(reply, { silentIntervals: 0, onProgress, settle });
    });
  }

  private receive(message: Msg): void {
    const pending = this.pending.get(message.subject);
    if (!pending) {
      // A sender that waits for an acknowledgement learns at once that it came too late.
      if (this.connected) message.respond('unclaimed');
    } else if (message.data.length > 0) {
      pending.settle({ status: 'answered', message });
    } else if (message.headers?.code === NO_RESPONDERS) {
      pending.settle({ status: 'not_delivered' });
    }
  }

  private receiveHeartbeat({ subject, data }: Msg): void {
    const pending = this.pending.get(subject.slice(subject.indexOf(this.inbox)));
    if (!pending) return;
    pending.silentIntervals = 0;
    if (data.length > 0) pending.onProgress?.(data);
  }

  private async followConnection(): Promise<void> {
    const sweep = setInterval(() => this.giveUpOnSilentPeers(), HEARTBEAT_INTERVAL_MS).unref();
    for await (const status of this.connection.status()) {
      if (status.type === 'disconnect') this.isConnected = false;
      if (status.type === 'error') this.isRefused ||= status.error instanceof AuthorizationError;
      if (status.type !== 'reconnect') continue;
      this.isConnected = true;
      this.isRefused = false;
    }
    clearInterval(sweep);
    for (const pending of this.pending.values()) pending.settle({ status: 'lost' });
  }

  private giveUpOnSilentPeers(): void {
    for (const pending of this.pending.values()) {
      if (++pending.silentIntervals > MAX_SILENT_INTERVALS) pending.settle({ status: 'lost' });
    }
  }
}
