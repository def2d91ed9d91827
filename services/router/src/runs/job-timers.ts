import { Injectable } from '@nestjs/common';
import { JobNotices } from './job-notices.js';
import { JobQueue } from './job-queue.js';
import type { JobRecord } from './run-record.js';
import type { Run } from './run.js';

/** A job must renew its claim within a day. */
const LONGEST_TIMER_MS = 12 * 60 * 60 * 1000;

/** Keeps the one timer of a job that waits. Operators also find stuck jobs by their timers. */
@Injectable()
export class JobTimers {
  constructor(
    private readonly queue: JobQueue,
    private readonly notices: JobNotices,
  ) {}

  /** The timer comes first: a record that waits must never be without one. */
  async saveWithTimer(run: Run<JobRecord>, at: number): Promise<void> {
    const { record } = run;
    const { wait } = record;
    const latest = Date.now() + LONGEST_TIMER_MS;
    await this.save(run, await this.queue.setTimer(record, Math.min(at, latest), wait));
    if (wait?.for === 'settlement') await this.notices.needsSettling(record, wait);
  }

  saveWithoutTimer(run: Run<JobRecord>): Promise<void> {
    return this.save(run, undefined);
  }

  private async save(run: Run<JobRecord>, timer: string | undefined): Promise<void> {
    const earlier = run.record.timer;
    run.record.timer = timer;
    await run.save();
    if (earlier !== undefined) await this.queue.clearTimer(earlier);
  }
}
