import type { UseQueryResult } from '@tanstack/react-query';
import type { ApprovalList, ReviewList } from '#protocol';
import { usePending } from '../../api/follow.js';
import { useOperation } from '../../api/operations.js';
import { may, useKey } from '../../api/session.js';

const FOR_OPERATORS = { approver: 'operator', second_runs: true } as const;

export function useWaitingCalls(): UseQueryResult<ApprovalList> {
  return useOperation('approvals.list', FOR_OPERATORS);
}

export function useGrantedCalls(): UseQueryResult<ApprovalList> {
  return useOperation('approvals.list', { ...FOR_OPERATORS, state: 'granted' });
}

export function useOwnReviews(): UseQueryResult<ReviewList> {
  return useOperation('reviews.list', { mine: true }, { enabled: may(useKey(), 'publish') });
}

export function useWaitingReviews(): UseQueryResult<ReviewList> {
  return useOperation('reviews.list', {}, { enabled: may(useKey(), 'reviews.list') });
}

/** How many calls and publications wait for a decision. Their lists are read again as that changes. */
export function useWaitingDecisions(): number {
  const calls = usePending('approvals.follow', FOR_OPERATORS, {
    refreshes: ['approvals.list', 'approvals.get'],
  });
  const reviews = usePending(
    'reviews.follow',
    {},
    {
      refreshes: ['reviews.list', 'reviews.get'],
      enabled: may(useKey(), 'reviews.follow'),
    },
  );
  return calls + reviews;
}
