import { setTimeout as sleep } from 'node:timers/promises';
import type { Json } from '#json';
import {
  type ErrorBody,
  type Failure,
  hasEnded,
  type Job,
  type RequestOf,
  meshError,
  type Reply,
  RESENDING,
  runningJobIn,
  unwrap,
} from '#protocol';
import { JobWait, type JobWaitOptions, type Sender } from './job-wait.js';
import { untilAborted } from './until-aborted.js';

const RETRY_MS = 500;
/** A reply that is younger than this need not be read again. */
const FRESH_MS = 100;

/** What a call to the job would be answered with now. */
export function replyOf(job: Job): Reply {
  const { id, skill, state, reply } = job;
  if (reply) return reply;
  if (!hasEnded(job)) {
    return failure(meshError('JOB_RUNNING', `${skill} has not ended. It is the job ${id}.`), job);
  }
  const message = `The job has ended, as ${state}. Only its own caller gets its reply.`;
  return failure(meshError('FORBIDDEN', message), job);
}

export interface JobAccess {
  /** Only a job of this very caller and end user, whatever else the key may see. */
  own?: boolean;
  /** The latest reply about it. If that is not `JOB_RUNNING`, there is nothing to wait for. */
  known?: Reply<unknown>;
}

/**
 * A job in the mesh. It goes on whether or not this program does.
 *
 * @example
 * const { id } = await skillbus.start('build_report', { month: '2026-05' });
 * const reply = await skillbus.job(id).wait({ onProgress: ({ progress }) => show(progress) });
 */
export class JobHandle<Output = Json> {
  private readonly freshUntil = Date.now() + FRESH_MS;

  /** Use the client's `start` or `job`. */
  constructor(
    private readonly send: Sender,
    readonly id: string,
    private readonly access: JobAccess = {},
  ) {}

  /** The job as it is now. */
  async get(): Promise<Job> {
    return unwrap(await this.send('jobs.get', this.request(0)));
  }

  /** Asks it to stop. A workflow first undoes its steps, so `wait` tells how it ended. */
  async cancel(): Promise<Job> {
    return unwrap(await this.send('jobs.cancel', { id: this.id, own: this.access.own }));
  }

  /**
   * Follows it to its end, through any outage of the mesh, and gives the reply to its call. If the
   * wait ends first, or the user must confirm a step and there is no `confirm`, the reply is `JOB_RUNNING`.
   */
  async wait(options: JobWaitOptions = {}): Promise<Reply<Output>> {
    const reply = await this.current();
    const job = runningJobIn(reply);
    const last = job ? await this.follow(job, options) : reply;
    // Only the call's own reply says how it was matched to the job, as a repeat for example.
    const { meta } = this.access.known ?? reply;
    return {
      ...last,
      meta: runningJobIn(last) ? meta : { ...meta, ...last.meta },
    } as Reply<Output>;
  }

  private async current(): Promise<Reply<unknown>> {
    const { known } = this.access;
    if (known && (!runningJobIn(known) || Date.now() < this.freshUntil)) return known;
    const found = await this.send('jobs.get', this.request(0));
    if (found.ok) return replyOf(found.output);
    return known && found.error.retryable ? known : found;
  }

  private async follow(first: Job, options: JobWaitOptions): Promise<Reply> {
    const wait = new JobWait(this.send, options);
    let job = first;
    for (let shown: string | undefined; !hasEnded(job);) {
      if (job.after !== shown) options.onProgress?.(job);
      shown = job.after;
      const wait_ms = await wait.timeFor(job);
      if (wait_ms <= 0) break;

      // A router or a gateway that hangs must not keep the caller past its time.
      const tooLate = AbortSignal.timeout(wait_ms + RESENDING.replyGraceMs);
      const polling = this.send('jobs.get', this.request(wait_ms, job.after));
      const polled = await untilAborted(polling, options.signal, tooLate);
      if (polled?.ok) job = polled.output;
      else if (polled?.error.retryable) await sleep(RETRY_MS);
      else if (polled) return failure(polled.error, job);
    }
    return replyOf(job);
  }

  private request(wait_ms: number, after?: string): RequestOf<'jobs.get'> {
    return { id: this.id, own: this.access.own, wait_ms, after };
  }
}

function failure(error: ErrorBody, job: Job): Failure {
  const { id, skill, version } = job;
  return {
    ok: false,
    error: { ...error, job },
    meta: { request_id: id, job_id: id, skill, version },
  };
}
