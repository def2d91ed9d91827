import type { StreamState } from '@nats-io/jetstream';
import { Injectable } from '@nestjs/common';
import { AUDIT_STREAM } from '#events';
import { pause, Storage, within } from '#runtime';

export const INDEX_CONSUMER = 'index';

const LONGEST_POLL_MS = 100;

interface Progress {
  /** The stream's last sequence. */
  stored: number;
  /** Every batch up to this sequence is in the database. */
  indexed: number;
}

/** What is not yet indexed. Only the broker knows, since any replica may hold a batch. */
@Injectable()
export class Backlog {
  private measuring: Promise<Progress | undefined> = Promise.resolve(undefined);
  private nextMeasurement?: Promise<Progress | undefined>;

  constructor(private readonly storage: Storage) {}

  /**
   * Whether all that was in the stream at this call got indexed in time. Later records do not
   * count, so steady traffic cannot keep it waiting.
   */
  async catchUp(timeoutMs: number): Promise<boolean> {
    const deadline = Date.now() + timeoutMs;
    let target: number | undefined;
    for (let round = 0; Date.now() < deadline; round++) {
      const progress = await within(deadline - Date.now(), this.measure());
      target ??= progress?.stored;
      if (progress && target !== undefined && progress.indexed >= target) return true;
      await pause(Math.min(2 ** (round + 1), LONGEST_POLL_MS));
    }
    return false;
  }

  /** Never older than this call. Callers that come together share one round trip. */
  private measure(): Promise<Progress | undefined> {
    this.nextMeasurement ??= this.measuring = this.measuring.then(() => {
      this.nextMeasurement = undefined;
      return this.askBroker().catch(() => undefined);
    });
    return this.nextMeasurement;
  }

  private async askBroker(): Promise<Progress | undefined> {
    const { streams } = await this.storage.manager();
    const { state, cluster } = await streams.info(AUDIT_STREAM);
    // Without a leader any replica answers, and it may be behind.
    if (cluster?.replicas && !cluster.leader) return undefined;
    return { stored: state.last_seq, indexed: await this.indexedThrough(state) };
  }

  private async indexedThrough(state: StreamState): Promise<number> {
    if (state.messages === 0) return state.last_seq;
    // The stream drops a batch some time after its acknowledgement, so the consumer knows better.
    const { consumers } = await this.storage.manager();
    const { ack_floor } = await consumers.info(AUDIT_STREAM, INDEX_CONSUMER);
    return Math.max(state.first_seq - 1, ack_floor.stream_seq);
  }
}
