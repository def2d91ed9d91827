import { Injectable } from '@nestjs/common';
import { type Notice, Notices } from '#mesh-state';
import { Logger, sha256, within } from '#service-kit';
import { RouterConfig } from '../router.config.js';
import { jobStateOf } from './job-view.js';
import type { JobRecord, Wait } from './run-record.js';

const SEND_WAIT_MS = 5000;
const MAX_STEPS_NAMED = 20;

/** A notice leaves the mesh, so it has ids and codes, but no message of a skill. */
@Injectable()
export class JobNotices {
  constructor(
    private readonly notices: Notices,
    private readonly config: RouterConfig,
    private readonly logger: Logger,
  ) {}

  needsSettling(job: JobRecord, { step = '', since }: Wait): Promise<void> {
    const summary =
      `Nobody knows whether the step ${step} of ${titleOf(job)} took effect. ` +
      'The job waits until an operator settles it.';
    return this.send(job, `${step} ${since}`, {
      type: 'job.needs_settling',
      summary,
      data: { step },
    });
  }

  async ended(job: JobRecord): Promise<void> {
    const state = jobStateOf(job);
    const error = job.outcome?.ok ? undefined : job.outcome?.error;
    const left = error?.not_undone?.map(({ step }) => step) ?? [];
    if (left.length > 0) {
      const steps = left.slice(0, MAX_STEPS_NAMED).join(', ');
      const summary = `These steps of ${titleOf(job)} were not undone, and a person must check them: ${steps}.`;
      await this.send(job, '', {
        type: 'job.not_undone',
        summary,
        data: { steps, count: left.length },
      });
    }

    const { jobNotices } = this.config;
    if (job.is_short || jobNotices === 'none' || (jobNotices === 'failed' && state !== 'failed'))
      return;
    const summary = `Ended as ${state}${error ? ` (${error.code})` : ''}: ${titleOf(job)}.`;
    const data = { state, ...(error && { code: error.code }) };
    await this.send(job, '', { type: 'job.ended', summary, data });
  }

  /** A full stream of notices must not keep a job from ending. */
  private async send(
    { id: job, request }: JobRecord,
    event: string,
    { type, summary, data }: Pick<Notice, 'type' | 'summary' | 'data'>,
  ): Promise<void> {
    const sending = this.notices.send({
      id: `job-${sha256(`${job} ${type} ${event}`).slice(0, 32)}`,
      type,
      at: new Date().toISOString(),
      summary,
      data: { job, skill: request.skill, caller: request.key.caller.name, ...data },
    });
    const warn = (error: unknown): void =>
      this.logger.error({ job }, `The notice "${summary}" was not stored: ${String(error)}`);
    await within(SEND_WAIT_MS, sending.catch(warn));
  }
}

function titleOf({ id, request }: JobRecord): string {
  return `the job ${id} (${request.skill})`;
}
