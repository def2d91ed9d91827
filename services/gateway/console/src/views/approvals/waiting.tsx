import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { type ReactNode, useEffect } from 'react';
import type { ApprovalList, ReviewList } from '#protocol';
import { request, useOperation } from '../../api/operations.js';
import { queries } from '../../api/queries.js';
import { may, useKey } from '../../api/session.js';
import { Badge } from '../../ui/index.js';

const FOR_OPERATORS = { approver: 'operator' } as const;
const FOLLOW_KEY = ['approvals.follow'];
const BETWEEN_POLLS_MS = 500;
const REVIEWS_EVERY_MS = 5000;

export function useWaitingCalls(): UseQueryResult<ApprovalList> {
  return useOperation('approvals.list', FOR_OPERATORS);
}

export function useWaitingReviews(): UseQueryResult<ReviewList> {
  const enabled = may(useKey(), 'reviews.list');
  return useOperation('reviews.list', {}, { enabled, everyMs: REVIEWS_EVERY_MS });
}

/** It is always in the menu, so its one long poll keeps every page of approvals current. */
export function WaitingCount(): ReactNode {
  const { data } = useQuery({
    queryKey: FOLLOW_KEY,
    queryFn: ({ signal }) => {
      const after = queries.getQueryData<{ after: string }>(FOLLOW_KEY)?.after;
      return request('approvals.follow', { ...FOR_OPERATORS, after }, signal);
    },
    refetchInterval: BETWEEN_POLLS_MS,
  });
  useEffect(() => {
    for (const name of ['approvals.list', 'approvals.get']) {
      void queries.invalidateQueries({ queryKey: [name] });
    }
  }, [data?.after]);
  const count = (data?.pending ?? 0) + (useWaitingReviews().data?.reviews.length ?? 0);
  return count > 0 && <Badge tone="warn">{count}</Badge>;
}
