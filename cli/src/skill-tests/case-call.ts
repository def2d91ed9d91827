import { setTimeout as sleep } from 'node:timers/promises';
import type { TestCase } from '#authoring/skill-tests';
import type { Skillbus } from '#client';
import type { Contract } from '#contract';
import { type ErrorBody, type JobSummary, meshError, type Reply } from '#protocol';
import type { TemporaryMesh } from '../dev/temporary-mesh.js';
import { withClient } from '../with-client.js';

const APPROVAL_WAIT_MS = 30_000;
const POLL_MS = 100;
/** How long a step or an undo may go on failing. The mesh itself would try it for hours. */
const PATIENCE_MS = 10_000;

/** One case's call. It does what people would: it decides approvals, and settles steps. */
export class CaseCall {
  /** Why the call would not have ended by itself. */
  private obstacle?: ErrorBody;
  private job?: JobSummary;
  private readonly decided = new Set<string>();
  /** The skills that are made to refuse every call, as they were before. */
  private readonly refusing = new Map<string, Contract[]>();

  constructor(
    private readonly running: TemporaryMesh,
    private readonly agent: Skillbus,
    private readonly testCase: TestCase,
  ) {}

  async invoke(): Promise<Reply> {
    const { called, input, user } = this.testCase;
    const reply = await this.agent.invoke(called.name, input, {
      version: called.version,
      user,
      onProgress: (job) => (this.job = job),
      confirm: () => !this.isToBeDenied(),
      waitForOperatorMs: APPROVAL_WAIT_MS,
      onWait: ({ id }) => {
        // If that fails, the case does too, with the approval still required.
        this.decide(id, this.isToBeDenied() ? 'deny' : 'grant').catch(() => undefined);
      },
    });
    // A pipeline that is no job may answer while the mesh is still at work on it.
    const job = reply.ok ? undefined : reply.error.job;
    return job ? this.agent.job(job.id, { user }).wait() : reply;
  }

  /** Also attends to the jobs that the call starts, so that none is left to disturb a later case. */
  async invokeWithJobs(): Promise<Reply> {
    const { mesh, admin } = this.running;
    const replying = this.invoke();
    let reply: Reply | undefined;
    while (!(reply = await Promise.race([replying, sleep(POLL_MS, undefined)]))) {
      const { jobs } = await admin.request('jobs.list', { states: ['waiting'] });
      for (const job of jobs) await this.moveOn(job);
    }
    for (const contract of [...this.refusing.values()].flat()) await mesh.replaceContract(contract);
    if (this.obstacle === undefined) return reply;
    return { ok: false, error: this.obstacle, meta: reply.meta };
  }

  private isToBeDenied(): boolean {
    const { fail } = this.testCase;
    return fail !== undefined && this.job?.waiting?.step === fail.step;
  }

  /** Each approval gets a new operator, as one call may need several different ones. */
  private async decide(id: string, decision: 'grant' | 'deny'): Promise<void> {
    if (this.decided.has(id)) return;
    this.decided.add(id);
    const { mesh, admin, url } = this.running;
    const { key } = await admin.request('keys.create', {
      name: `operator-${id}`,
      roles: ['approver'],
      domains: ['*'],
    });
    await mesh.catalog.confirm();
    await withClient((operator) => operator.send(`approvals.${decision}`, { id }), { url, key });
  }

  /** A job may have moved on since it was listed, so a refusal is no fault. */
  private async moveOn({ id, skill, user, approval, waiting }: JobSummary): Promise<void> {
    if (approval && skill !== this.testCase.called.name) {
      if (approval.approver === 'operator') await this.decide(approval.id, 'grant');
      else await this.agent.send('approvals.grant', { id: approval.id }, { user });
    }
    if (waiting?.step === undefined) return;
    const { step, reason, since } = waiting;
    if (waiting.for === 'settlement') {
      this.obstacle ??= meshError('OUTCOME_UNKNOWN', reason);
      await this.running.admin.send('jobs.settle', { id, step, outcome: 'failed' });
    }
    if (waiting.for === 'retry' && Date.now() > Date.parse(since) + PATIENCE_MS) {
      await this.giveUp(id, step, reason);
    }
  }

  /** The mesh stops trying a step once its skill refuses its input. */
  private async giveUp(jobId: string, stepId: string, reason: string): Promise<void> {
    const { mesh, admin } = this.running;
    const { steps } = await admin.request('jobs.get', { id: jobId });
    const { skill = '', state } = steps.find(({ id }) => id === stepId) ?? {};
    const release = mesh.catalog.release(skill);
    if (state !== 'waiting' || !release || this.refusing.has(skill)) return;
    this.obstacle ??= meshError('JOB_RUNNING', reason);
    const contracts = [...mesh.catalog.contractsInTraffic(release)];
    this.refusing.set(skill, contracts);
    for (const each of contracts) await mesh.replaceContract({ ...each, input_schema: false });
  }
}
