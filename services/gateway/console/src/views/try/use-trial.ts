import { useMutation, type UseMutationResult } from '@tanstack/react-query';
import { useRef } from 'react';
import { v4 as uuid } from 'uuid';
import type { ApprovalRequest, Reply } from '#protocol';
import { invoke, request } from '../../api/operations.js';
import type { Call } from './snippets.js';

export interface Trial {
  call: Call;
  /** What the mesh asked for when it was last sent this call. */
  approval?: ApprovalRequest;
}

/** A write keeps its idempotency key until its outcome is final, so asking again cannot do it twice. */
export function useTrial(): UseMutationResult<Reply, Error, Trial> {
  const unsettled = useRef(new Map<string, string>());
  return useMutation({
    async mutationFn({ call, approval }: Trial) {
      const { skill, input, user, version, isWrite } = call;
      const identity = JSON.stringify(call);
      const idempotencyKey = isWrite ? (unsettled.current.get(identity) ?? uuid()) : undefined;
      if (idempotencyKey) unsettled.current.set(identity, idempotencyKey);
      if (approval?.approver === 'user') await request('approvals.grant', { id: approval.id });

      const reply = await invoke(skill, input, {
        user,
        version,
        idempotencyKey,
        approvalId: approval?.id,
      });
      if (reply.ok || reply.meta.settled) unsettled.current.delete(identity);
      return reply;
    },
  });
}
