import { Controller } from '@nestjs/common';
import { type Actor, Catalog, LongPolls, mayApproveIn, Operation } from '#mesh-state';
import {
  type Approval,
  type ApprovalList,
  type KeyInfo,
  mayActFor,
  type ParsedRequest,
  type PendingUpdate,
  type RequestOf,
  SkillbusError,
  stateOfKey,
} from '#protocol';
import { pageOf, sha256 } from '#service-kit';
import { ApprovalDecisions } from './approval-decisions.js';
import { ApprovalStore } from './approval-store.js';
import { denied, granted, type StoredApproval, toApproval } from './approval.js';

/** A key sees the approvals that its caller asked for, and those that it may decide. */
type ApprovalFilter = RequestOf<'approvals.list'> & RequestOf<'approvals.follow'>;

@Controller()
export class ApprovalsController {
  constructor(
    private readonly store: ApprovalStore,
    private readonly catalog: Catalog,
    private readonly polls: LongPolls,
    private readonly decisions: ApprovalDecisions,
  ) {}

  @Operation('approvals.list')
  async list(actor: Actor, request: ParsedRequest<'approvals.list'>): Promise<ApprovalList> {
    await this.store.catchUp();
    const { items, next } = pageOf(this.visibleTo(actor, request), request, ({ id }) => id);
    return { approvals: items.map((approval) => this.present(approval)), next };
  }

  @Operation('approvals.follow')
  async follow(actor: Actor, request: ParsedRequest<'approvals.follow'>): Promise<PendingUpdate> {
    await this.store.catchUp();
    return this.polls.untilChanged(actor.key, request, () => {
      const ids = this.visibleTo(actor, request).map(({ id }) => id);
      return { after: sha256(ids.sort().join()).slice(0, 16), pending: ids.length };
    });
  }

  @Operation('approvals.get')
  async get(actor: Actor, { id }: ParsedRequest<'approvals.get'>): Promise<Approval> {
    return this.present(requireVisible(actor, await this.store.get(id)));
  }

  @Operation('approvals.grant')
  grant(actor: Actor, { id }: ParsedRequest<'approvals.grant'>): Promise<Approval> {
    const { key } = actor;
    if (!this.catalog.isCurrent) {
      const cause = 'This router cannot confirm that its keys are current, so it grants nothing.';
      throw SkillbusError.of('UNAVAILABLE', `${cause} Try again shortly.`);
    }
    return this.decide(actor, 'approvals.grant', id, (approval) => {
      if (approval.approver === 'operator') requireIndependent(key, approval);
      return granted(approval, key.caller, Date.now());
    });
  }

  @Operation('approvals.deny')
  deny(actor: Actor, { id, reason }: ParsedRequest<'approvals.deny'>): Promise<Approval> {
    return this.decide(actor, 'approvals.deny', id, (approval) =>
      denied(approval, { by: actor.key.caller, reason }, Date.now()),
    );
  }

  private async decide(
    actor: Actor,
    action: 'approvals.grant' | 'approvals.deny',
    id: string,
    decide: (approval: StoredApproval) => StoredApproval,
  ): Promise<Approval> {
    const before = requireVisible(actor, await this.store.get(id));
    const after = await this.decisions.make(actor, action, before, decide);
    return this.present(requireVisible(actor, after));
  }

  private present(stored: StoredApproval): Approval {
    const approval = toApproval(stored, Date.now());
    if (approval.state !== 'pending' && approval.state !== 'granted') return approval;
    return {
      ...approval,
      caller_has_no_key: this.hasKey(approval) ? undefined : true,
      skill_disabled: this.catalog.release(approval.skill)?.disabled ? true : undefined,
    };
  }

  /** A person who has signed in is their own caller, and has no key in the catalog. */
  private hasKey({ caller, person }: Approval): boolean {
    if (caller.id === person) return true;
    for (const key of this.catalog.keys()) {
      if (key.caller.id === caller.id && stateOfKey(key) === 'active') return true;
    }
    return false;
  }

  private visibleTo(actor: Actor, filter: ApprovalFilter): StoredApproval[] {
    return this.store
      .unspent(filter.state ?? 'pending')
      .filter((each) => matches(each, filter) && isVisible(actor, each));
  }
}

/** An operator is neither the caller nor one who has approved this call already. */
function requireIndependent(
  { caller: { id } }: KeyInfo,
  { caller, earlier }: StoredApproval,
): void {
  if (caller.id === id) {
    const cure = 'Someone with the role approver must grant it, with a key of their own.';
    throw SkillbusError.of('FORBIDDEN', `A key cannot approve its own call. ${cure}`, {
      reason: { kind: 'own_request' },
    });
  }
  if (earlier?.some((each) => each.approver === 'operator' && each.decided_by?.id === id)) {
    throw SkillbusError.of(
      'FORBIDDEN',
      'You have approved this call already, and it needs a second operator. Ask another to grant it.',
    );
  }
}

function matches(approval: StoredApproval, { id, approver, second_runs }: ApprovalFilter): boolean {
  if (id !== undefined && id !== approval.id) return false;
  if (second_runs && approval.second_run && !approval.exclusive) return true;
  return approver === undefined || approver === approval.approver;
}

function isVisible(actor: Actor, approval: StoredApproval): boolean {
  const isForItsUser = approval.person === undefined || mayActFor(actor, approval);
  const isOwn = approval.caller.id === actor.key.caller.id && isForItsUser;
  return isOwn || mayApproveIn(actor.key, approval.domain);
}

function requireVisible(actor: Actor, approval: StoredApproval | undefined): StoredApproval {
  if (approval && isVisible(actor, approval)) return approval;
  throw SkillbusError.of(
    'NOT_FOUND',
    'This key has no such approval to see. It may be long past, or need a key with the role approver.',
  );
}
