import { Injectable } from '@nestjs/common';
import pLimit from 'p-limit';
import type { Actor } from '#mesh-state';
import { type JobList, type JobSummary, type ParsedRequest, SkillbusError } from '#protocol';
import { JobQueue } from '../runs/job-queue.js';
import { summaryOf } from '../runs/job-view.js';
import { RunStore } from '../runs/run-store.js';
import { callerTokenOf } from '../runs/run-stream.js';
import { maySeeJob, operatesIn } from './job-access.js';
import { type JobHeading, JobScanner } from './job-scanner.js';

/** A page ends after this long, even if it is not full. */
const SEARCH_MS = 2000;
/** A record may have megabytes. */
const READS_AT_ONCE = 8;

type Request = ParsedRequest<'jobs.list'>;

@Injectable()
export class JobLists {
  constructor(
    private readonly scanner: JobScanner,
    private readonly store: RunStore,
    private readonly queue: JobQueue,
  ) {}

  list(actor: Actor, request: Request): Promise<JobList> {
    return request.needs_settling ? this.unsettled(actor, request) : this.scan(actor, request);
  }

  /** These may be far back among the others, and their timers name them. */
  private async unsettled(actor: Actor, request: Request): Promise<JobList> {
    const { after, limit } = request;
    const ids = (await this.queue.stuck('settlement')).filter((id) => !after || id < after);
    const page = ids.slice(0, limit);
    const jobs = await this.read(actor, request, page);
    const next = ids.length > limit ? page.at(-1) : undefined;
    return { jobs: jobs.filter(({ waiting }) => waiting?.for === 'settlement'), next };
  }

  private async scan(actor: Actor, request: Request): Promise<JobList> {
    const { key } = actor;
    const own = callerTokenOf(key.caller.id);
    const isOperator = actor.user === undefined && key.roles.some((role) => role !== 'agent');
    const mayBeShown = (job: JobHeading): boolean =>
      matches(job, request) && (job.callerToken === own || operatesIn(key, job.domain));

    const deadline = Date.now() + SEARCH_MS;
    const jobs: JobSummary[] = [];
    const windows = this.scanner.windowsBefore(sequenceIn(request), isOperator ? '*' : own);
    for await (const { start, headings } of windows) {
      const left = headings.filter(mayBeShown);
      while (left.length > 0) {
        const some = left.splice(0, request.limit - jobs.length);
        jobs.push(
          ...(await this.read(
            actor,
            request,
            some.map(({ id }) => id),
          )),
        );
        if (jobs.length === request.limit || Date.now() > deadline) {
          return { jobs, next: String(some.at(-1)?.sequence) };
        }
      }
      if (Date.now() > deadline) return { jobs, next: String(start) };
    }
    return { jobs };
  }

  private async read(actor: Actor, request: Request, ids: string[]): Promise<JobSummary[]> {
    const summaries = await pLimit(READS_AT_ONCE).map(ids, async (id) => {
      const job = await this.store.readJob(id);
      return job && maySeeJob(actor, job.record) ? [summaryOf(job.record)] : [];
    });
    return summaries.flat().filter((job) => matches(job, request));
  }
}

function matches(job: Pick<JobSummary, 'state' | 'skill'>, { states, skill }: Request): boolean {
  return (states?.includes(job.state) ?? true) && (skill === undefined || skill === job.skill);
}

function sequenceIn({ after }: Request): number | undefined {
  if (after === undefined) return undefined;
  if (/^[1-9]\d{0,14}$/.test(after)) return Number(after);
  throw SkillbusError.of('BAD_REQUEST', 'after must be the next of the page before.');
}
