import { setTimeout as sleep } from 'node:timers/promises';
import type { TestCase } from '#authoring/skill-tests';
import type { Skillbus } from '#client';
import { type JobSummary, meshError, type Reply } from '#protocol';
import type { TemporaryMesh } from '../dev/temporary-mesh.js';
import { withClient } from '../with-client.js';

const APPROVAL_WAIT_MS = 30_000;
const POLL_MS = 100;
/** How long an undo may go on failing. */
const UNDO_PATIENCE_MS = 10_000;

/** One case's call. It does what people would: it decides approvals, and settles steps. */
export class CaseCall {
  /** An undo is being tried again, as it would be for a day. It would disturb every later case. */
  hasLeftJob = false;
  /** Why the call would not have ended without an operator. */
  private obstacle?: string;
  private job?: JobSummary;
  private readonly decided = new Set<string>();

  constructor(
    private readonly running: TemporaryMesh,
    private readonly agent: Skillbus,
    private readonly testCase: TestCase,
  ) {}

  invoke(signal?: AbortSignal): Promise<Reply> {
    const { called, input, user } = this.testCase;
    return this.agent.invoke(called.name, input, {
      version: called.version,
      user,
      signal,
      keepJob: true,
      onProgress: (job) => (this.job = job),
      confirm: () => !this.isToBeDenied(),
      waitForOperatorMs: APPROVAL_WAIT_MS,
      onWait: ({ id }) => {
        // If that fails, the case does too, with the approval still required.
        this.decide(id, this.isToBeDenied() ? 'deny' : 'grant').catch(() => undefined);
      },
    });
  }

  /** Also attends to the jobs that the call starts, including those that are its steps. */
  async invokeWithJobs(): Promise<Reply> {
    const leaving = new AbortController();
    const replying = this.invoke(leaving.signal);
    let reply: Reply | undefined;
    while (!(reply = await Promise.race([replying, sleep(POLL_MS, undefined)]))) {
      const { jobs } = await this.running.admin.request('jobs.list', {
        states: ['waiting', 'queued'],
      });
      for (const job of jobs) await this.moveOn(job);
      if (this.hasLeftJob) leaving.abort();
    }
    if (this.obstacle === undefined) return reply;
    return { ok: false, error: meshError('OUTCOME_UNKNOWN', this.obstacle), meta: reply.meta };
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
  private async moveOn({ id, skill, user, approval, waiting, undoing }: JobSummary): Promise<void> {
    if (approval && skill !== this.testCase.called.name) {
      if (approval.approver === 'operator') await this.decide(approval.id, 'grant');
      else await this.agent.send('approvals.grant', { id: approval.id }, { user });
    } else if (waiting?.for === 'settlement' && waiting.step !== undefined) {
      this.obstacle ??= `The step ${waiting.step} would wait for an operator. ${waiting.reason}`;
      await this.running.admin.send('jobs.settle', { id, step: waiting.step, outcome: 'failed' });
    } else if (waiting?.for === 'retry' && undoing) {
      if (Date.now() < Date.parse(waiting.since) + UNDO_PATIENCE_MS) return;
      this.obstacle ??= `An undo has failed, and would be tried again. ${waiting.reason}`;
      this.hasLeftJob = true;
    }
  }
}
