import { Injectable } from '@nestjs/common';
import { v7 as uuid } from 'uuid';
import type { ApprovalRule, Approver } from '#contract';
import type { Json } from '#json';
import { Notices } from '#mesh-state';
import {
  type ApprovalRequest,
  type JobStepId,
  LONGEST_APPROVAL_MS,
  OWN_APPROVAL,
  SkillbusError,
  userScopeOf,
} from '#protocol';
import { Logger, sha256 } from '#service-kit';
import { maskedInput } from '../call/masked.js';
import { RouterConfig } from '../router.config.js';
import { ApprovalStore } from './approval-store.js';
import {
  approvalStateOf,
  carriedBy,
  exchanged,
  isLongLived,
  type StoredApproval,
} from './approval.js';
import { ConfirmationLinks } from './confirmation-links.js';
import { bindingOf, type Need, nextRuleOf } from './needs.js';
import { summarize, summarizeQuestion, UNCUT, type Limits } from './summary.js';

/** A looping agent must not flood the operators, and one end user must not use its whole share. */
const MAX_OPEN: Record<Approver, { caller: number; user: number }> = {
  operator: { caller: 500, user: 50 },
  user: { caller: 10_000, user: 100 },
};

type Opening = Pick<
  StoredApproval,
  'id' | 'approver' | 'expires_at' | 'earlier' | 'exclusive' | 'second_run' | 'unknown_fields'
>;

/** Opens the approvals that a call lacks. */
@Injectable()
export class ApprovalRequests {
  constructor(
    private readonly store: ApprovalStore,
    private readonly links: ConfirmationLinks,
    private readonly notices: Notices,
    private readonly config: RouterConfig,
    private readonly logger: Logger,
  ) {}

  /** Asking again gives the approval that is still pending, so that a person is asked once. */
  async open(need: Need, presented?: StoredApproval): Promise<StoredApproval> {
    const { call, rules, job } = need;
    const [rule] = rules;
    const isPending = presented && approvalStateOf(presented, Date.now()) === 'pending';
    if (isPending && (presented.second_run || !call.isSecondRun)) return presented;

    await this.store.catchUp();
    const isOwn = !job && rule.by === 'user' && call.headers.approvalId === OWN_APPROVAL;
    const same = job ? undefined : this.pendingFor(need, isOwn);
    if (same) return same;

    this.requireRoom(need, rule.by);
    return this.add(need, {
      id: job ? this.firstIdOf(job) : uuid(),
      approver: rule.by,
      expires_at: this.expiryOf(need, rule),
      earlier: [],
      exclusive: isOwn || undefined,
      second_run: call.isSecondRun ? true : undefined,
      unknown_fields: call.unknownFields,
    });
  }

  /**
   * Exchanges a granted approval for the next that is needed. It first names its successor, so that
   * it can have only one, and whoever finds that one missing opens it. Undefined if it is too late.
   */
  async openAfter(need: Need, granted: StoredApproval): Promise<StoredApproval | undefined> {
    const rule = nextRuleOf(need, granted);
    if (!rule) return undefined;
    if (!granted.next) this.requireRoom(need, rule.by);
    const successor = { id: uuid(), expires_at: this.expiryOf(need, rule) };
    const earlier = await this.store.change(granted.id, (each) =>
      exchanged(each, successor, Date.now()),
    );
    if (!earlier?.next) return earlier?.state === 'denied' ? earlier : undefined;
    if (!need.job && Date.parse(earlier.next.expires_at) <= Date.now()) return undefined;
    return this.add(need, {
      ...earlier.next,
      approver: rule.by,
      earlier: carriedBy(earlier),
      second_run: earlier.second_run,
      unknown_fields: need.call.unknownFields,
    });
  }

  /** The same on every router. Ids order the list by time, so it begins as the job's own id does. */
  firstIdOf({ id, step }: JobStepId): string {
    const msecs = Number.parseInt(id.replace('-', '').slice(0, 12), 16);
    return uuid({ msecs, random: Buffer.from(sha256(`${id} ${step}`), 'hex') });
  }

  /** One that is further along the chain is always shared, or its earlier ones were given in vain. */
  private pendingFor(need: Need, isOwn: boolean): StoredApproval | undefined {
    const isSecondRun = need.call.isSecondRun ?? false;
    const bindings = need.rules.map(({ by }) => bindingOf(need, { approver: by }));
    const bound = this.store.unspent('pending', ({ binding }) => bindings.includes(binding));
    const later = bound.find((each) => each.earlier?.length && (each.second_run ?? !isSecondRun));
    if (later ?? isOwn) return later;
    return bound.find((each) => !each.exclusive && (each.second_run ?? false) === isSecondRun);
  }

  /** A grant that may lie unused for days counts too, as it is held in memory for as long. */
  private requireRoom({ call }: Need, approver: Approver): void {
    const user = userScopeOf(call);
    const isCounted = (each: StoredApproval): boolean =>
      each.caller.id === call.key.caller.id && each.approver === approver;
    const callers = [
      ...this.store.unspent('pending', isCounted),
      ...this.store.unspent('granted', isCounted).filter(isLongLived),
    ];
    const users = callers.filter((each) => user !== undefined && userScopeOf(each) === user);
    if (callers.length < MAX_OPEN[approver].caller && users.length < MAX_OPEN[approver].user)
      return;
    throw SkillbusError.of(
      'RATE_LIMITED',
      'Too many of your calls wait for approval, so this one was not put forward. ' +
        'Wait for them to be decided, or withdraw some with approvals.deny.',
    );
  }

  private expiryOf(need: Need, { expires_ms }: ApprovalRule): string {
    const unlessSet = need.job ? LONGEST_APPROVAL_MS : this.config.approvalTtlMs;
    const end = Date.now() + (expires_ms ?? unlessSet);
    return new Date(need.job ? Math.min(end, need.call.deadline) : end).toISOString();
  }

  private async add(need: Need, opening: Opening): Promise<StoredApproval> {
    const { call, job } = need;
    const { contract } = call.skill;
    const input = maskedInput(call.mask, call.skill, call.input);
    const now = Date.now();
    const described: StoredApproval = {
      ...opening,
      state: 'pending',
      binding: bindingOf(need, opening),
      summary: summaryOf(need, opening, input),
      skill: contract.name,
      version: contract.version,
      domain: contract.domain,
      caller: call.key.caller,
      user: call.user,
      person: call.person,
      job,
      job_ends_at: job && Math.min(call.deadline, now + LONGEST_APPROVAL_MS),
      // A user is shown the input in the reply to the call, but anyone may decide a second run.
      input: opening.approver === 'operator' || opening.second_run ? input : undefined,
      request_id: call.requestId,
      created_at: new Date(now).toISOString(),
    };
    const wanted = this.links.addTo(described, () => summaryOf(need, opening, call.input, UNCUT));
    const approval = await this.store.add(wanted);
    if (approval === wanted && approval.approver === 'operator') this.announce(approval);
    return approval;
  }

  private announce({ id, skill, caller, job, created_at, expires_at }: StoredApproval): void {
    const asks = job
      ? `The job ${job.id} of ${caller.name} has reached its step ${job.step} (${skill})`
      : `${caller.name} asks to call ${skill}`;
    const notice = {
      id: `approval-${id}`,
      type: 'approval.requested',
      at: created_at,
      summary:
        `${asks}, and needs an operator's approval by ${expires_at}. ` +
        `Read it with: skillbus approvals show ${id}`,
      data: {
        approval: id,
        skill,
        caller: caller.name,
        expires_at,
        ...(job && { job: job.id, step: job.step }),
      },
    };
    this.notices.send(notice).catch((error: unknown) => {
      this.logger.error(`Could not announce the approval ${id}: ${String(error)}`);
    });
  }
}

/** What the caller is told. The user must see what they confirm, so their summary is not masked. */
export function requestOf(need: Need, approval: StoredApproval): ApprovalRequest {
  const { id, approver, summary, confirm_url, earlier, expires_at } = approval;
  const isShownInput = approver === 'user' && need.question === undefined;
  const shown = isShownInput ? summaryOf(need, approval, need.call.input) : summary;
  return {
    id,
    approver,
    summary: shown,
    redacted_summary: shown === summary ? undefined : summary,
    confirm_url,
    earlier: earlier?.length ? earlier : undefined,
    expires_at,
  };
}

function summaryOf(
  { call, question }: Need,
  opening: Opening,
  input: Json,
  limits?: Limits,
): string {
  const { skill, user, mask } = call;
  const { contract } = skill;
  if (question !== undefined)
    return summarizeQuestion(contract.name, user, mask.text(question), limits);
  const { second_run: isSecondRun, unknown_fields: unknownFields } = opening;
  return summarize({ contract, user, input, isSecondRun, unknownFields }, limits);
}
