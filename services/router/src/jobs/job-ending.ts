import { Injectable } from '@nestjs/common';
import { AuditLog } from '#mesh-state';
import { ApprovalCheck } from '../approvals/approval-check.js';
import type { Outcome } from '../call/outcome.js';
import { CallMetrics } from '../recording/call-metrics.js';
import { callRecord } from '../recording/call-record.js';
import { JobNotices } from '../runs/job-notices.js';
import { JobQueue } from '../runs/job-queue.js';
import { liveOutcomeOf, storedOutcomeOf } from '../runs/job-replies.js';
import { JobTimers } from '../runs/job-timers.js';
import { RunStore } from '../runs/run-store.js';
import type { RestoredCall } from './job-call.js';
import { JobClaims } from './job-claims.js';
import { JobMetrics } from './job-metrics.js';

/**
 * A job ends in two saves. The first fixes its outcome, so that no other router can record a
 * different one. The second shows the outcome, once the audit trail has it.
 */
@Injectable()
export class JobEnding {
  constructor(
    private readonly store: RunStore,
    private readonly queue: JobQueue,
    private readonly timers: JobTimers,
    private readonly claims: JobClaims,
    private readonly approvals: ApprovalCheck,
    private readonly auditLog: AuditLog,
    private readonly notices: JobNotices,
    private readonly callMetrics: CallMetrics,
    private readonly metrics: JobMetrics,
  ) {}

  decide({ run }: RestoredCall, outcome: Outcome): Promise<void> {
    const { record } = run;
    record.outcome = storedOutcomeOf(outcome);
    if (record.handler) record.handler.checkpoint_json = undefined;
    for (const step of record.steps) Object.assign(step, { output: undefined, undo: undefined });
    return run.save();
  }

  /** All of it can be done again, by a router that takes over halfway. */
  async announce(call: RestoredCall): Promise<void> {
    const { record } = call.run;
    if (!record.outcome) return;
    const outcome = liveOutcomeOf(record, record.outcome);
    const unused = record.steps.flatMap(({ state, approval_id }) =>
      state === 'succeeded' ? [] : (approval_id ?? []),
    );
    await Promise.all([
      this.auditLog.append(
        callRecord(call.replayOf ? 'shadow' : 'reply', call, outcome),
        record.id,
      ),
      this.claims.conclude(record, outcome),
      this.notices.ended({ ...record, ended_at: Date.now() }),
      ...unused.map((id) => this.approvals.withdraw(id)),
    ]);

    record.request.input = null;
    Object.assign(record, { ended_at: Date.now(), failure: undefined });
    await this.timers.saveWithoutTimer(call.run);
    if (!call.replayOf) this.callMetrics.observe(call, outcome);
    this.metrics.observeEnd(record);

    const { parent } = record.request;
    const waiting = parent === undefined ? undefined : await this.store.readJob(parent);
    if (waiting?.record.wait) await this.queue.wake(waiting.record, 'urgent');
  }
}
