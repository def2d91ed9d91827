import { ANY_APPROVAL, type ApprovalRequest, type Reply } from '#protocol';
import { type Action, useTask } from '../../api/actions.js';
import { invoke, request } from '../../api/operations.js';
import type { Call } from './snippets.js';

export interface Trial {
  call: Call;
  /** The confirmation that the person gives with this run. */
  confirms?: ApprovalRequest;
}

export function useTrial(skill: string): Action<Trial, Reply> {
  return useTask(
    async ({ call: { input, user, version, isWrite, approvers }, confirms }: Trial) => {
      if (confirms) await request('approvals.grant', { id: confirms.id });
      // The mesh finds the grant for exactly this call, whenever and on whichever page it was asked for.
      const approvalId = confirms?.id ?? (approvers.length > 0 ? ANY_APPROVAL : undefined);
      return invoke(skill, input, { user, version, isWrite, approvalId });
    },
    { keepAs: `try.${skill}` },
  );
}
