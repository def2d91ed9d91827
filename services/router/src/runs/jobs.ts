import { Injectable } from '@nestjs/common';
import type { Caller } from '#protocol';
import { Broker, pause } from '#service-kit';
import { JobChanges } from './job-changes.js';
import { JobQueue } from './job-queue.js';
import type { JobRecord } from './run-record.js';
import { RunStore, type StoredRun } from './run-store.js';

/** In case the word of a change is lost. */
const LOOK_AGAIN_MS = 2000;
/** Longer than a store keeps trying to make a change. */
const WAKE_AT_LATEST_MS = 15_000;

export type StoredJob = StoredRun<JobRecord>;

export interface JobWatch {
  /** The wait ends once this holds. */
  until(job: StoredJob): boolean;
  /** With `rest`, `until` can only come to hold when the job waits or ends. */
  on: 'rest' | 'any';
  forMs: number;
  signal?: AbortSignal;
}

/** What anyone may do with a job without driving it. */
@Injectable()
export class Jobs {
  constructor(
    private readonly store: RunStore,
    private readonly queue: JobQueue,
    private readonly changes: JobChanges,
    private readonly broker: Broker,
  ) {}

  /** Also queues a job that its router may have died before queueing. */
  async rejoin(id: string): Promise<StoredJob | undefined> {
    const job = await this.store.readJob(id);
    if (job && job.record.lease === undefined) await this.queue.wake(job.record);
    return job;
  }

  /** The job as it is when the watch ends. */
  async watch(known: StoredJob, watch: JobWatch): Promise<StoredJob> {
    const deadline = Date.now() + watch.forMs;
    const isOver = (job: StoredJob): boolean =>
      watch.until(job) ||
      Date.now() >= deadline ||
      watch.signal?.aborted === true ||
      this.broker.connection.isClosed();
    if (isOver(known)) return known;

    let change = new AbortController();
    const wake = (): void => change.abort(null);
    const stopListening = this.changes.listen(known.record.id, watch.on, wake);
    watch.signal?.addEventListener('abort', wake);
    try {
      let job = known;
      // The job may have changed before the subscription was made.
      wake();
      while (!isOver(job)) {
        if (!change.signal.aborted) {
          await pause(Math.min(LOOK_AGAIN_MS, deadline - Date.now()), change.signal);
        }
        change = new AbortController();
        job = (await this.store.readJob(job.record.id).catch(() => undefined)) ?? job;
      }
      return job;
    } finally {
      stopListening();
      watch.signal?.removeEventListener('abort', wake);
    }
  }

  /** Does nothing to a job whose outcome is decided. */
  cancel(id: string, by: Caller): Promise<JobRecord | undefined> {
    return this.changeAndWake(id, (job) =>
      (job.outcome ?? job.cancelled_by) ? job : { ...job, cancelled_by: by },
    );
  }

  async changeAndWake(
    id: string,
    edit: (job: JobRecord) => JobRecord,
  ): Promise<JobRecord | undefined> {
    const record = await this.store.change(id, edit);
    if (record && record.ended_at === undefined) await this.queue.wake(record, 'urgent');
    return record;
  }

  /** Makes a change that a job waits for. If this router dies just after it, a timer wakes the job. */
  async wakeAfter<Result>(id: string, change: () => Promise<Result>): Promise<Result> {
    const job = await this.store.readJob(id);
    if (!job || job.record.ended_at !== undefined) return change();
    const timer = await this.queue.setTimer(job.record, Date.now() + WAKE_AT_LATEST_MS);
    const result = await change();
    await this.queue.wake(job.record, 'urgent');
    void this.queue.clearTimer(timer);
    return result;
  }
}
