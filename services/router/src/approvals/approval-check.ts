import { Injectable } from '@nestjs/common';
import { validate as isUuid } from 'uuid';
import type { Approver } from '#contract';
import { type ApprovalOutcome, type ApprovalRequest, namedApprovalIn } from '#protocol';
import { within } from '#service-kit';
import { extendCall, type ValidCall } from '../call/call.js';
import { type Failed, isDefinite, type Outcome } from '../call/outcome.js';
import type { Handler } from '../call/stage.js';
import { beforeWork, succeeds, waitAfterWork } from '../call/storage-wait.js';
import { Payload } from '../payload.js';
import { ApprovalRequests, requestOf } from './approval-requests.js';
import { ApprovalStore } from './approval-store.js';
import {
  approvalStateOf,
  ended,
  returned,
  spent,
  type StoredApproval,
  withdrawn,
} from './approval.js';
import { approversOf, bindingOf, isFor, type Need, needOf, nextRuleOf } from './needs.js';
import { approvalRequired, finalRefusal } from './refusals.js';

interface ApproveStep {
  step: string;
  by: Approver;
  /** Absent: until the job's deadline. */
  expiresMs?: number;
  summary: string;
}

type Change = (approval: StoredApproval) => StoredApproval;

/**
 * Finds, spends and asks for one call's approvals. They form a chain: a granted one is exchanged for
 * the next, which carries it, and only the last is spent on the call. Another caller's are ignored.
 */
@Injectable()
export class ApprovalCheck {
  constructor(
    private readonly store: ApprovalStore,
    private readonly requests: ApprovalRequests,
  ) {}

  /** The end of the chain that the call presents, in any state. It is not spent. */
  presentedBy(call: ValidCall): Promise<StoredApproval | undefined> {
    const presented = this.follow(needOf(call), (approval) => approval);
    return inTime(call, presented);
  }

  /** Spends the call's approval and runs the call, or else refuses it. */
  async require(call: ValidCall, next: Handler<ValidCall>): Promise<Outcome> {
    const need = needOf(call);
    const presented = await this.spend(need);
    if (!presented || !isSpentOn(need, presented)) return this.refuseFor(need, presented);

    const { id, approver } = presented;
    const approval = { id, approver, given: approversOf(presented), step: need.job?.step };
    const outcome = await next(extendCall(call, { approval }));
    if (call.unknownFields) return outcome;
    const result = approvalOutcomeOf(call, outcome);
    const note = () => succeeds(this.store.change(id, (each) => ended(each, result)));
    if (result.result === 'not_run') await within(waitAfterWork(call), note());
    // Nobody looks at a user's confirmation afterwards, so the usual write stores nothing more.
    else if (approver === 'operator' || presented.second_run) void note();
    return outcome;
  }

  /** For a job's `approve` step. `call` is the job's own. Asking again gives the same approval. */
  async requireForStep(
    call: ValidCall,
    { step, by, expiresMs, summary }: ApproveStep,
  ): Promise<Outcome> {
    const job = { id: call.jobId ?? call.requestId, step };
    const need: Need = { call, rules: [{ by, expires_ms: expiresMs }], job, question: summary };
    const approval = await this.spend(need);
    if (!approval || !isSpentOn(need, approval)) return this.refuseFor(need, approval);
    const name = (by === 'user' ? call.user : undefined) ?? approval.decided_by?.name ?? null;
    return { ok: true, output: new Payload({ approved_by: name }), source: 'live' };
  }

  /** Takes back the request of a job that is cancelled. One that is closed stays as it is. */
  async withdraw(id: string): Promise<void> {
    await this.store.change(id, (approval) => withdrawn(approval, Date.now()));
  }

  refuse(call: ValidCall, presented?: StoredApproval): Promise<Failed> {
    return this.refuseFor(needOf(call), presented);
  }

  async ask(call: ValidCall): Promise<ApprovalRequest> {
    const need = needOf(call);
    return requestOf(need, await inTime(call, this.requests.open(need)));
  }

  private async refuseFor(need: Need, presented?: StoredApproval): Promise<Failed> {
    const refused = presented && finalRefusal(need, presented);
    if (refused) return refused;
    const approval = await inTime(need.call, this.requests.open(need, presented));
    return approvalRequired(need, requestOf(need, approval), presented);
  }

  private async spend(need: Need): Promise<StoredApproval | undefined> {
    const { call } = need;
    const spending = this.follow(need, (approval) =>
      isFor(need, approval) && !nextRuleOf(need, approval)
        ? spent(approval, call.requestId, Date.now())
        : approval,
    );
    try {
      return await inTime(call, spending);
    } catch (error) {
      // The update may still succeed, and would use up the approval of a call that never ran.
      const giveBack = (approval?: StoredApproval) =>
        approval && this.store.change(approval.id, (each) => returned(each, call.requestId));
      void succeeds(spending.then(giveBack));
      throw error;
    }
  }

  /** Goes to the end of the chain, and makes `change` to each approval as it reads it. */
  private async follow(need: Need, change: Change): Promise<StoredApproval | undefined> {
    const id = await this.firstIdOf(need);
    let approval = id === undefined ? undefined : await this.store.change(id, change);
    if (approval?.caller.id !== need.call.key.caller.id) return undefined;

    while (approval.next ?? (approval.state === 'granted' && nextRuleOf(need, approval))) {
      if (!isFor(need, approval)) break;
      const stored: StoredApproval | undefined =
        approval.next && (await this.store.change(approval.next.id, change));
      const later: StoredApproval | undefined =
        stored ?? (await this.requests.openAfter(need, approval));
      if (!later) break;
      approval = later;
    }
    return approval;
  }

  private async firstIdOf(need: Need): Promise<string | undefined> {
    const { call, rules, job } = need;
    if (job) return this.requests.firstIdOf(job);
    if (call.headers.approvalId === undefined) return undefined;
    const named = namedApprovalIn(call.headers);
    if (named !== undefined) return isUuid(named) ? named : undefined;
    await this.store.catchUp();
    return this.store.decidedFor(rules.map(({ by }) => bindingOf(need, { approver: by })))?.id;
  }
}

/** Routers take a job over from each other, so what its step has spent counts for all of them. */
function isSpentOn(need: Need, approval: StoredApproval): boolean {
  if (approvalStateOf(approval, Date.now()) !== 'spent' || approval.next) return false;
  if (!need.job) return approval.spent_by === need.call.requestId;
  return isFor(need, approval) && !nextRuleOf(need, approval);
}

function approvalOutcomeOf(
  { requestId: request_id, skill }: ValidCall,
  outcome: Outcome,
): ApprovalOutcome {
  if (outcome.ok) return { request_id, result: outcome.fallback ? 'degraded' : 'answered' };
  const { code } = outcome.error;
  if (outcome.ran === 'no') return { request_id, result: 'not_run', code };
  const isInDoubt = skill.contract.effect === 'write' && !isDefinite(outcome);
  return { request_id, result: isInDoubt ? 'unknown' : 'failed', code };
}

function inTime<Result>(call: ValidCall, work: Promise<Result>): Promise<Result> {
  return beforeWork(call, work, 'Approvals could not be reached in time, so nothing ran.');
}
