import semver from 'semver';
import { Injectable } from '@nestjs/common';
import { v7 as uuid } from 'uuid';
import type { Approver } from '#contract';
import { canonicalJson, type Json } from '#json';
import { Notices } from '#mesh-state';
import { OWN_APPROVAL, SkillbusError } from '#protocol';
import { Logger, sha256 } from '#service-kit';
import type { ValidCall } from '../call/call.js';
import { maskedInput } from '../call/masked.js';
import { RouterConfig } from '../router.config.js';
import { ApprovalStore } from './approval-store.js';
import type { StoredApproval } from './approval.js';
import { summarize } from './summary.js';

/** A looping agent must not flood the operators, and one end user must not use its whole share. */
const MAX_PENDING: Record<Approver, { caller: number; user: number }> = {
  operator: { caller: 500, user: 50 },
  user: { caller: 10_000, user: 100 },
};

/** What an approval is valid for. That is any version of one major, as those are compatible. */
export function bindingOf({ key, user, skill, sent }: ValidCall, approver: Approver): string {
  const { name, version } = skill.contract;
  const bound = [key.caller.id, user ?? null, name, semver.major(version), approver, sent.value];
  return sha256(canonicalJson(bound));
}

export function approvalSummaryOf({ skill, user, isSecondRun }: ValidCall, input: Json): string {
  return summarize({ contract: skill.contract, user, input, isSecondRun });
}

/** Opens an approval for a call that lacks one. */
@Injectable()
export class ApprovalRequests {
  constructor(
    private readonly store: ApprovalStore,
    private readonly notices: Notices,
    private readonly config: RouterConfig,
    private readonly logger: Logger,
  ) {}

  /** Asking again gives the approval that is still pending, so that a person is asked once. */
  async open(call: ValidCall, approver: Approver): Promise<StoredApproval> {
    await this.store.catchUp();
    const binding = bindingOf(call, approver);
    const callers = this.store
      .unspent('pending')
      .filter((each) => each.caller.id === call.key.caller.id && each.approver === approver);
    const { exclusive, second_run } = sharingOf(call, approver);
    const same = callers.find(
      (each) => each.binding === binding && each.second_run === second_run && !each.exclusive,
    );
    if (same && !exclusive) return same;

    requireRoom(callers, call.user, approver);
    const approval = { ...this.describe(call, approver), binding, exclusive, second_run };
    await this.store.add(approval);
    if (approver === 'operator') this.announce(approval);
    return approval;
  }

  private describe(call: ValidCall, approver: Approver): Omit<StoredApproval, 'binding'> {
    const { contract } = call.skill;
    const input = maskedInput(call.mask, call.skill, call.input);
    const now = Date.now();
    return {
      id: uuid(),
      state: 'pending',
      approver,
      summary: approvalSummaryOf(call, input),
      skill: contract.name,
      version: contract.version,
      domain: contract.domain,
      caller: call.key.caller,
      user: call.user,
      // A user is shown the input in the reply to the call, but anyone may decide a second run.
      input: approver === 'operator' || call.isSecondRun ? input : undefined,
      request_id: call.requestId,
      created_at: new Date(now).toISOString(),
      expires_at: new Date(now + this.config.approvalTtlMs).toISOString(),
    };
  }

  private announce({ id, skill, caller, created_at, expires_at }: StoredApproval): void {
    const notice = {
      id: `approval-${id}`,
      type: 'approval.requested',
      at: created_at,
      summary:
        `${caller.name} asks to call ${skill}, and needs an operator's approval by ${expires_at}. ` +
        `Read it with: skillbus approvals show ${id}`,
      data: { approval: id, skill, caller: caller.name, expires_at },
    };
    this.notices.send(notice).catch((error: unknown) => {
      this.logger.error(`Could not announce the approval ${id}: ${String(error)}`);
    });
  }
}

function sharingOf(
  { headers, isSecondRun }: ValidCall,
  approver: Approver,
): Pick<StoredApproval, 'exclusive' | 'second_run'> {
  const isOwn = approver === 'user' && headers.approvalId === OWN_APPROVAL;
  return { exclusive: isOwn ? true : undefined, second_run: isSecondRun ? true : undefined };
}

function requireRoom(
  callers: StoredApproval[],
  user: string | undefined,
  approver: Approver,
): void {
  const limits = MAX_PENDING[approver];
  const users = callers.filter((each) => user !== undefined && each.user === user);
  if (callers.length < limits.caller && users.length < limits.user) return;
  throw SkillbusError.of(
    'RATE_LIMITED',
    'Too many of your calls wait for approval, so this one was not put forward. ' +
      'Wait for them to be decided, or withdraw some with approvals.deny.',
  );
}
