import { Injectable } from '@nestjs/common';
import { MeshKey } from '#mesh-state';
import { CONFIRM_PATH } from '#protocol';
import { RouterConfig } from '../router.config.js';
import type { StoredApproval } from './approval.js';

/** Gives a verified user's confirmation a page, for clients that cannot ask their user. */
@Injectable()
export class ConfirmationLinks {
  constructor(
    private readonly config: RouterConfig,
    private readonly meshKey: MeshKey,
  ) {}

  /** `describeCall` gives the whole call with its sensitive values, so it is kept sealed. */
  addTo(approval: StoredApproval, describeCall: () => string): StoredApproval {
    const { id, approver, person, exclusive } = approval;
    const { publicUrl } = this.config;
    // The caller of an exclusive one asks its user itself.
    const needsLink = approver === 'user' && person !== undefined && !exclusive;
    if (!needsLink || publicUrl === undefined || this.meshKey.id === undefined) return approval;
    return {
      ...approval,
      confirm_url: `${publicUrl}${CONFIRM_PATH}/${id}`,
      sealed_call: this.meshKey.seal(contextOf(id), describeCall()),
    };
  }

  /** Undefined once it is decided. */
  callOf({ id, sealed_call }: StoredApproval): string | undefined {
    return sealed_call && this.meshKey.open(contextOf(id), sealed_call);
  }
}

function contextOf(id: string): string {
  return `approval ${id}`;
}
