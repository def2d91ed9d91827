import { AckPolicy, type Consumer, type JsMsg } from '@nats-io/jetstream';
import { nanos } from '@nats-io/transport-node';
import { pause, type Storage } from '#service-kit';
import { InFlightSet } from '#transport/in-flight';
import { JOB_STREAM, laneSubject } from '../runs/job-queue.js';

/** A router that has not renewed a lease for this long is taken to be dead. */
const LEASE_MS = 8000;
const RENEW_EVERY_MS = 2000;
/** The jobs of one lane that one router drives at a time. */
const SLOTS = 128;
/** A request for messages costs as much as a few of them, so a busy lane lets slots add up. */
const FEWEST_SLOTS_TO_ASK = SLOTS / 4;
const PAUSE_WHILE_BUSY_MS = 20;
const PAUSE_AFTER_ERROR_MS = 500;
const FETCH_MS = 3000;
/** The broker then deletes the consumer. The lane's messages stay, and a router makes it again. */
const UNUSED_MS = 5 * 60_000;

/** This router's part in one lane of the queue. A message that it holds is its lease on a job. */
export class Lane {
  lastUsedAt = Date.now();
  readonly closed: Promise<void>;
  private readonly held = new InFlightSet<JsMsg>();
  private readonly drives = new InFlightSet<Promise<void>>();
  private readonly closing = new AbortController();

  constructor(
    private readonly name: string,
    private readonly storage: Storage,
    private readonly drive: (message: JsMsg) => Promise<void>,
    private readonly report: (error: unknown) => void,
  ) {
    this.closed = this.run();
  }

  /** It takes no more jobs. `closed` resolves once it has let go of those that it holds. */
  close(): void {
    this.closing.abort();
  }

  private async run(): Promise<void> {
    const { signal } = this.closing;
    const renewing = setInterval(() => this.renew(), RENEW_EVERY_MS);
    let consumer: Consumer | undefined;
    while (!signal.aborted) {
      try {
        consumer ??= await this.join();
        if (SLOTS - this.held.size < FEWEST_SLOTS_TO_ASK) await pause(PAUSE_WHILE_BUSY_MS, signal);
        if (this.held.size < SLOTS) await this.fetch(consumer);
      } catch (error) {
        this.report(error);
        consumer = undefined;
        await pause(PAUSE_AFTER_ERROR_MS, signal);
      }
    }
    await Promise.all(this.drives.values());
    clearInterval(renewing);
  }

  private async join(): Promise<Consumer> {
    const { consumers } = await this.storage.manager();
    const info = await consumers.add(JOB_STREAM, {
      durable_name: this.name,
      filter_subject: laneSubject(this.name),
      ack_policy: AckPolicy.Explicit,
      ack_wait: nanos(LEASE_MS),
      max_ack_pending: -1,
      inactive_threshold: nanos(UNUSED_MS),
    });
    return this.storage.client.consumers.getConsumerFromInfo(info);
  }

  private async fetch(consumer: Consumer): Promise<void> {
    const { signal } = this.closing;
    const messages = await consumer.fetch({
      max_messages: SLOTS - this.held.size,
      expires: FETCH_MS,
    });
    const stop = (): void => messages.stop();
    signal.addEventListener('abort', stop);
    try {
      if (signal.aborted) stop();
      for await (const message of messages) this.take(message);
    } finally {
      signal.removeEventListener('abort', stop);
    }
  }

  private take(message: JsMsg): void {
    this.lastUsedAt = Date.now();
    this.held.add(message);
    const driving = this.drive(message).then(() => {
      this.held.delete(message);
      this.drives.delete(driving);
    });
    this.drives.add(driving);
  }

  private renew(): void {
    try {
      for (const message of this.held.values()) message.working();
    } catch (error) {
      this.report(error);
    }
  }
}
