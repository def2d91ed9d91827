import { Injectable } from '@nestjs/common';
import { AdminTrail, type Author } from '#mesh-state';
import { Jobs } from '../runs/jobs.js';
import { ApprovalStore } from './approval-store.js';
import type { StoredApproval } from './approval.js';

/** Stores a person's decision, wakes the job that waits for it, and records it if it is new. */
@Injectable()
export class ApprovalDecisions {
  constructor(
    private readonly store: ApprovalStore,
    private readonly jobs: Jobs,
    private readonly trail: AdminTrail,
  ) {}

  /** Undefined if the approval is gone. */
  async make(
    author: Author,
    action: 'approvals.grant' | 'approvals.deny',
    before: StoredApproval,
    decide: (approval: StoredApproval) => StoredApproval,
  ): Promise<StoredApproval | undefined> {
    const change = (): Promise<StoredApproval | undefined> => this.store.change(before.id, decide);
    const after = await (before.job ? this.jobs.wakeAfter(before.job.id, change) : change());
    if (after && (after.decided_at !== before.decided_at || after.state !== before.state)) {
      const { id, skill, version, approver, caller, user, request_id, reason, job } = after;
      const asked = { asked_by: caller.name, asked_in: request_id, step: job?.step };
      const details = { id, approver, ...asked, user, reason };
      await this.trail.record(author, { action, skill, version, details });
    }
    return after;
  }
}
