import { AckPolicy, type ConsumerInfo, DeliverPolicy } from '@nats-io/jetstream';
import { nanos } from '@nats-io/transport-node';
import { Injectable } from '@nestjs/common';
import type { JobState } from '#protocol';
import { Storage } from '#service-kit';
import { JOB_HEADER, RUN_STREAM, runSubject } from '../runs/run-stream.js';

const FIRST_SPAN = 2048;
const GROWTH = 4;
/** The most headers that are read at a time. */
const LARGEST_WINDOW = 10_000;
const READ_MS = 5000;

export interface JobHeading {
  sequence: number;
  id: string;
  callerToken: string;
  state: JobState;
  domain: string;
  skill: string;
}

/** Goes through the jobs by their headers. A stream is read only forwards, so it takes windows. */
@Injectable()
export class JobScanner {
  constructor(private readonly storage: Storage) {}

  /** The latest changed first. Each window comes with the sequence that it starts at. */
  async *windowsBefore(
    before: number | undefined,
    callerToken: string,
  ): AsyncGenerator<{ start: number; headings: JobHeading[] }> {
    const { streams } = await this.storage.manager();
    const { first_seq, last_seq } = (await streams.info(RUN_STREAM)).state;
    let end = before ?? last_seq + 1;
    let later =
      before === undefined ? 0 : await this.from(end, callerToken, (info) => info.num_pending);
    for (let span = FIRST_SPAN; end > Math.max(1, first_seq);) {
      const start = Math.max(first_seq, 1, end - span);
      const [count, until] = [later, end];
      const window = await this.from(start, callerToken, async (info) => ({
        total: info.num_pending,
        headings:
          info.num_pending - count > LARGEST_WINDOW && span > FIRST_SPAN
            ? undefined
            : await this.read(info, until),
      }));
      if (!window.headings) {
        span /= GROWTH;
        continue;
      }
      yield { start, headings: window.headings.reverse() };
      [end, later] = [start, window.total];
      if (window.headings.length < LARGEST_WINDOW / GROWTH) span *= GROWTH;
    }
  }

  private async from<Result>(
    start: number,
    callerToken: string,
    use: (info: ConsumerInfo) => Result | Promise<Result>,
  ): Promise<Result> {
    const { consumers } = await this.storage.manager();
    const info = await consumers.add(RUN_STREAM, {
      filter_subject: runSubject('*', callerToken),
      deliver_policy: DeliverPolicy.StartSequence,
      opt_start_seq: start,
      ack_policy: AckPolicy.None,
      headers_only: true,
      mem_storage: true,
      num_replicas: 1,
      inactive_threshold: nanos(2 * READ_MS),
    });
    try {
      return await use(info);
    } finally {
      void consumers.delete(RUN_STREAM, info.name).catch(() => undefined);
    }
  }

  private async read(info: ConsumerInfo, end: number): Promise<JobHeading[]> {
    const headings: JobHeading[] = [];
    if (info.num_pending === 0) return headings;
    const consumer = this.storage.client.consumers.getConsumerFromInfo(info);
    const max_messages = Math.min(info.num_pending, 2 * LARGEST_WINDOW);
    for await (const message of await consumer.fetch({ max_messages, expires: READ_MS })) {
      if (message.seq >= end) break;
      const [id = '', callerToken = ''] = message.subject.split('.').slice(-2);
      const [state, domain, skill] = message.headers?.get(JOB_HEADER).split(' ') ?? [];
      // A pipeline that is no job has no such header.
      if (domain && skill) {
        headings.push({
          sequence: message.seq,
          id,
          callerToken,
          state: state as JobState,
          domain,
          skill,
        });
      }
      if (message.info.pending === 0) break;
    }
    return headings;
  }
}
