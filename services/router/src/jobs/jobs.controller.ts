import { Controller } from '@nestjs/common';
import { type Actor, AdminTrail, Authenticator, Catalog, Operation } from '#mesh-state';
import { type Job, type JobList, type ParsedRequest, SkillbusError } from '#protocol';
import { Lifecycle } from '#service-kit';
import { listViolations } from '../call/messages.js';
import { RouterConfig } from '../router.config.js';
import { jobOf } from '../runs/job-view.js';
import { Jobs, type StoredJob } from '../runs/jobs.js';
import type { JobRecord } from '../runs/run-record.js';
import { RunStore } from '../runs/run-store.js';
import { prepare } from '../skills/skill.js';
import { isOwnJob, isOwnUsersJob, maySeeJob, operatesIn } from './job-access.js';
import { JobLists } from './job-lists.js';

type SettleRequest = ParsedRequest<'jobs.settle'>;

@Controller()
export class JobsController {
  constructor(
    private readonly store: RunStore,
    private readonly jobs: Jobs,
    private readonly lists: JobLists,
    private readonly catalog: Catalog,
    private readonly authenticator: Authenticator,
    private readonly trail: AdminTrail,
    private readonly lifecycle: Lifecycle,
    private readonly config: RouterConfig,
  ) {}

  @Operation('jobs.list')
  list(actor: Actor, request: ParsedRequest<'jobs.list'>): Promise<JobList> {
    return this.lists.list(actor, request);
  }

  @Operation('jobs.get')
  async get(actor: Actor, request: ParsedRequest<'jobs.get'>): Promise<Job> {
    const { after, wait_ms } = request;
    const job = await this.jobs.watch(await this.find(actor, request), {
      until: ({ record, revision }) =>
        record.ended_at !== undefined || (after !== undefined && after !== String(revision)),
      on: after === undefined ? 'rest' : 'any',
      forMs: wait_ms,
      signal: this.lifecycle.stopping,
    });
    const withReply = isOwnJob(actor, job.record) && this.authenticator.isStillActive(actor.key);
    return jobOf(job, { withReply });
  }

  @Operation('jobs.cancel')
  async cancel(actor: Actor, request: ParsedRequest<'jobs.cancel'>): Promise<Job> {
    const { record: before } = await this.find(actor, request);
    const after = await this.jobs.cancel(before.id, actor.caller);
    if (after?.cancelled_by && !before.cancelled_by) await this.record(actor, 'jobs.cancel', after);
    return this.get(actor, { ...request, wait_ms: 0 });
  }

  @Operation('jobs.settle')
  async settle(actor: Actor, request: SettleRequest): Promise<Job> {
    const { id, step, outcome } = request;
    const { record } = await this.find(actor, { id });
    const { domain } = record.request;
    if (!operatesIn(actor.key, domain)) {
      throw SkillbusError.of(
        'FORBIDDEN',
        `Only a publisher or an approver of ${domain} can settle it.`,
      );
    }
    this.checkOutput(record, request);
    await this.jobs.changeAndWake(id, (job) => settled(job, request, actor));
    await this.record(actor, 'jobs.settle', record, { step, outcome });
    return this.get(actor, { id, wait_ms: 0 });
  }

  private async find(actor: Actor, { id, own }: { id: string; own?: boolean }): Promise<StoredJob> {
    const job = await this.store.readJob(id);
    if (job && (own ? isOwnUsersJob : maySeeJob)(actor, job.record)) return job;
    throw SkillbusError.of(
      'NOT_FOUND',
      'This key and user have no such job. A job is kept for a day after it ends; its receipt lasts.',
    );
  }

  /** Later steps trust an output to fit its contract, whoever gave it. */
  private checkOutput({ steps }: JobRecord, { step: id, output }: SettleRequest): void {
    const step = steps.find((each) => each.id === id);
    if (output === undefined || step?.skill === undefined) return;
    const { maxPayloadBytes } = this.config;
    if (Buffer.byteLength(JSON.stringify(output)) > maxPayloadBytes) {
      throw SkillbusError.of('TOO_LARGE', `The output is over ${maxPayloadBytes} bytes.`);
    }
    const version = this.catalog.defaultVersion(this.catalog.release(step.skill));
    const details = version ? prepare(version).checkOutput(output) : [];
    if (details.length === 0) return;
    const message = `The output does not fit ${step.skill}. ${listViolations(details)}`;
    throw SkillbusError.of('BAD_REQUEST', message, { details });
  }

  private record(
    actor: Actor,
    action: string,
    { id, request }: JobRecord,
    more = {},
  ): Promise<void> {
    const { skill, version, user } = request;
    return this.trail.record(actor, { action, skill, version, details: { id, user, ...more } });
  }
}

/** The job's driver acts on it, unless the step's true result has come by then. */
function settled(
  job: JobRecord,
  { step: id, outcome, output }: SettleRequest,
  { caller }: Actor,
): JobRecord {
  const step = job.steps.find((each) => each.id === id);
  const isOpen = step?.state === 'unknown' && !job.outcome;
  if (isOpen && !step.settlement) {
    const decided = { ...step, settlement: { outcome, output }, settled_by: caller };
    return { ...job, steps: job.steps.map((each) => (each === step ? decided : each)) };
  }
  // A request whose reply was lost is sent again.
  if (step?.settlement?.outcome === outcome) return job;
  const state = step?.settled_by ? `was settled by ${step.settled_by.name}` : 'needs no settling';
  const message = step ? `The step ${id} ${state}.` : `The job has no step ${id}.`;
  throw SkillbusError.of(
    step ? 'CONFLICT' : 'NOT_FOUND',
    `${message} Get the job to see its state.`,
  );
}
