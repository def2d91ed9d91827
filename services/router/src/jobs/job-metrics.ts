import { Injectable } from '@nestjs/common';
import type { Counter, Histogram } from 'prom-client';
import { Metrics, within } from '#service-kit';
import { JobQueue } from '../runs/job-queue.js';
import { jobStateOf } from '../runs/job-view.js';
import type { JobRecord } from '../runs/run-record.js';

const COUNT_WAIT_MS = 1000;
const DURATION_BUCKETS = [0.1, 1, 10, 60, 600, 3600, 6 * 3600, 86_400, 7 * 86_400];

@Injectable()
export class JobMetrics {
  readonly takeovers: Counter;
  private readonly ended: Counter<'skill' | 'state'>;
  private readonly undos: Counter<'result'>;
  private readonly duration: Histogram<'skill'>;

  constructor(metrics: Metrics, queue: JobQueue) {
    this.takeovers = metrics.counter({
      name: 'skillbus_job_takeovers_total',
      help: 'Jobs that this router took up after another had died, stalled or stopped.',
    });
    this.ended = metrics.counter({
      name: 'skillbus_jobs_ended_total',
      help: 'Jobs that have ended, by their state.',
      labelNames: ['skill', 'state'],
    });
    this.undos = metrics.counter({
      name: 'skillbus_job_undos_total',
      help: 'Undos of the steps of jobs that have ended: undone or failed.',
      labelNames: ['result'],
    });
    // Prometheus sees no increase in a series' first sample.
    for (const result of ['undone', 'failed']) this.undos.inc({ result }, 0);
    this.duration = metrics.histogram({
      name: 'skillbus_job_duration_seconds',
      help: "Time from a job's start to its end.",
      labelNames: ['skill'],
      buckets: DURATION_BUCKETS,
    });
    const open = metrics.gauge({
      name: 'skillbus_jobs',
      help: 'Unfinished jobs in the whole mesh, by their state.',
      labelNames: ['state'],
    });
    const stuck = metrics.gauge({
      name: 'skillbus_jobs_stuck',
      help: 'Jobs in the whole mesh that wait for a settlement, or have been retried for ten minutes.',
      labelNames: ['reason'],
    });

    const count = async (): Promise<void> => {
      const [{ lanes, timers }, running] = await Promise.all([queue.count(), queue.held()]);
      const ready = [...lanes.values()].reduce((sum, each) => sum + each, 0);
      open.set({ state: 'queued' }, Math.max(0, ready - running));
      open.set({ state: 'running' }, running);
      open.set({ state: 'waiting' }, timers);
      for (const reason of ['settlement', 'retry'] as const) {
        stuck.set({ reason }, (await queue.stuck(reason)).length);
      }
    };
    // If the broker does not answer, the last figures are kept.
    metrics.beforeScrape('jobs', () => within(COUNT_WAIT_MS, count()).catch(() => undefined));
  }

  observeEnd(job: JobRecord): void {
    const { skill } = job.request;
    this.ended.inc({ skill, state: jobStateOf(job) });
    this.duration.observe({ skill }, (job.updated_at - job.created_at) / 1000);
    for (const { kind, state } of job.steps) {
      if (kind === 'undo') this.undos.inc({ result: state === 'succeeded' ? 'undone' : 'failed' });
    }
  }
}
