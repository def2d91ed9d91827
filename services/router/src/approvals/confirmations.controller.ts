import { Controller } from '@nestjs/common';
import { v7 as uuid, validate as isUuid } from 'uuid';
import { AdminTrail, type Author, PersonProofs } from '#mesh-state';
import { type Confirmation, type PageRequest, SkillbusError } from '#protocol';
import { Internal } from '#service-kit';
import { ApprovalDecisions } from './approval-decisions.js';
import { ApprovalStore } from './approval-store.js';
import { approvalStateOf, denied, granted, type StoredApproval } from './approval.js';
import { ConfirmationLinks } from './confirmation-links.js';

/** Serves the page behind a `confirm_url`, to the one person whom it was made for. */
@Controller()
export class ConfirmationsController {
  constructor(
    private readonly store: ApprovalStore,
    private readonly decisions: ApprovalDecisions,
    private readonly links: ConfirmationLinks,
    private readonly proofs: PersonProofs,
    private readonly trail: AdminTrail,
  ) {}

  @Internal('mesh.router.confirmation')
  async read(request: PageRequest): Promise<Confirmation> {
    const { approval } = await this.findOwn(request);
    const { skill, user = '', expires_at } = approval;
    const state = approvalStateOf(approval, Date.now());
    return { skill, user, state, expires_at, call: this.links.callOf(approval) };
  }

  @Internal('mesh.router.decide_confirmation')
  async decide({ allow, ...request }: PageRequest & { allow: boolean }): Promise<null> {
    const { author, approval } = await this.findOwn(request);
    const by = author.caller;
    await this.decisions.make(
      author,
      allow ? 'approvals.grant' : 'approvals.deny',
      approval,
      (each) => (allow ? granted(each, by, Date.now()) : denied(each, { by }, Date.now())),
    );
    return null;
  }

  private async findOwn({
    id,
    proof,
  }: PageRequest): Promise<{ author: Author; approval: StoredApproval }> {
    const { person, name, user } = this.proofs.open(proof);
    const approval = isUuid(id) ? await this.store.get(id) : undefined;
    if (!approval?.confirm_url) {
      throw SkillbusError.of(
        'NOT_FOUND',
        'This link is no longer valid. Have your assistant make the call again, for a new one.',
      );
    }
    const author = { caller: { id: person, name }, requestId: uuid() };
    if (approval.person === person) return { author, approval };

    const { skill, version } = approval;
    const details = { id, user: approval.user, reason: 'the link is for another person' };
    await this.trail.record(author, { action: 'approvals.refuse', skill, version, details });
    throw SkillbusError.of(
      'FORBIDDEN',
      `This link was made for another person, and only they can use it. You are signed in as ${user}.`,
    );
  }
}
