import { Injectable } from '@nestjs/common';
import { validate as isUuid } from 'uuid';
import { type Approver, approverOf, type Contract } from '#contract';
import { ANY_APPROVAL, HEADERS, SkillbusError } from '#protocol';
import { within } from '#runtime';
import { ApprovalRequests, bindingOf } from '../../approvals/approval-requests.js';
import { ApprovalStore } from '../../approvals/approval-store.js';
import { returned, spent, stateOf, type StoredApproval } from '../../approvals/approval.js';
import { learn, type ValidCall } from '../call.js';
import { type Failed, type Outcome, refusal } from '../outcome.js';
import type { Handler, Stage } from '../stage.js';
import { succeeds, waitAfterWork, waitBeforeWork } from '../storage-wait.js';

const WHO: Record<Approver, string> = {
  user: "the user's confirmation",
  operator: "an operator's approval",
};

/** Spends the approval that a call needs, or else opens one and turns the call away. */
@Injectable()
export class RequireApproval implements Stage<ValidCall> {
  constructor(
    private readonly store: ApprovalStore,
    private readonly requests: ApprovalRequests,
  ) {}

  handle(call: ValidCall, next: Handler<ValidCall>): Promise<Outcome> {
    const approver = approverOf(call.skill.contract, call.key);
    if (!approver || isCovered(call, call.skill.contract)) return next(call);
    return this.require(approver, call, next);
  }

  private async require(
    approver: Approver,
    call: ValidCall,
    next: Handler<ValidCall>,
  ): Promise<Outcome> {
    // Nobody is there to be told of an approval that a step or a replay would open.
    if (call.parent ?? call.replays) {
      return refusal('APPROVAL_REQUIRED', `${call.name} needs ${WHO[approver]} for each call.`);
    }

    const binding = bindingOf(call, approver);
    const approvalId = (await this.meantBy(call, binding)) ?? '';
    const presented = isUuid(approvalId) ? await this.spend(call, approvalId, binding) : undefined;
    if (presented?.spent_by !== call.requestId) return this.turnAway(call, approver, presented);

    const outcome = await next(learn(call, { approval: { id: approvalId, approver } }));
    if (!outcome.ok && outcome.ran === 'no') {
      await within(waitAfterWork(call), this.giveBack(call, approvalId));
    }
    return outcome;
  }

  private async meantBy(call: ValidCall, binding: string): Promise<string | undefined> {
    const { approvalId } = call.headers;
    if (approvalId !== ANY_APPROVAL) return approvalId;
    await inTime(call, this.store.catchUp());
    return this.store.decidedFor(binding)?.id;
  }

  /** Another caller's approval is treated like one that does not exist. */
  private async spend(
    call: ValidCall,
    id: string,
    binding: string,
  ): Promise<StoredApproval | undefined> {
    const { requestId, key } = call;
    const spending = this.store.change(id, (each) =>
      spent(each, { binding, requestId }, Date.now()),
    );
    try {
      const approval = await inTime(call, spending);
      return approval?.caller.id === key.caller.id ? approval : undefined;
    } catch (error) {
      // The spending may land yet, for a call that never ran.
      void succeeds(spending).then(() => this.giveBack(call, id));
      throw error;
    }
  }

  private giveBack({ requestId }: ValidCall, id: string): Promise<boolean> {
    return succeeds(this.store.change(id, (approval) => returned(approval, requestId)));
  }

  private async turnAway(
    call: ValidCall,
    approver: Approver,
    presented?: StoredApproval,
  ): Promise<Failed> {
    if (presented && presented.binding !== bindingOf(call, approver)) {
      return refusal(
        'FORBIDDEN',
        'That approval is for another skill, user or input, so nothing ran. Send exactly the call ' +
          `that was approved, or leave out ${HEADERS.approvalId} to ask for a new one.`,
      );
    }
    if (presented?.state === 'denied') {
      const why = presented.reason ? `: ${presented.reason}` : '.';
      const what = `The ${approver} denied this call to ${call.name}`;
      return refusal('FORBIDDEN', `It did not run, and should not be tried again. ${what}${why}`);
    }

    const { id, summary, expires_at } = await inTime(call, this.requests.open(call, approver));
    const state = presented ? stateOf(presented, Date.now()) : 'not known';
    const wasNamed = (call.headers.approvalId ?? ANY_APPROVAL) !== ANY_APPROVAL;
    const preface = wasNamed ? `The approval that was sent is ${state}. ` : '';
    return refusal(
      'APPROVAL_REQUIRED',
      `${preface}${call.name} needs ${WHO[approver]}, and has not run. Once the approval ${id} ` +
        `is granted, send the same call with it as ${HEADERS.approvalId}.`,
      { approval: { id, approver, summary, expires_at } },
    );
  }
}

/**
 * Whether a call may run on this contract with what it has been granted. An operator approves one
 * skill. A user confirms an act, whichever skill then does it, and asking for a replay is as good.
 */
export function isCovered(call: ValidCall, contract: Contract): boolean {
  const needed = approverOf(contract, call.key);
  if (needed === 'operator') return call.approval?.approver === 'operator' && !call.parent;
  return needed === undefined || call.approval !== undefined || call.replays !== undefined;
}

async function inTime<Result>(call: ValidCall, work: Promise<Result>): Promise<Result> {
  const refuse = (cause?: unknown): never => {
    if (cause instanceof SkillbusError) throw cause;
    const message = 'Approvals could not be reached in time, so nothing ran. Try again shortly.';
    throw SkillbusError.of('UNAVAILABLE', message);
  };
  const done = await within(waitBeforeWork(call), Promise.all([work])).catch(refuse);
  return (done ?? refuse())[0];
}
