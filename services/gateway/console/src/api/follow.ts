import { useQuery } from '@tanstack/react-query';
import { useEffect, useEffectEvent } from 'react';
import type { ApprovalUpdate, ControlOperation, RequestOf } from '#protocol';
import { request } from './operations.js';
import { queries } from './queries.js';

const BETWEEN_POLLS_MS = 500;
const AFTER_FAILURE_MS = 3000;

let inView = new AbortController();
document.addEventListener('visibilitychange', () => {
  if (!document.hidden) return;
  inView.abort();
  inView = new AbortController();
});

/** A browser's tabs share six HTTP/1.1 connections to a host, so a hidden one must hold none. */
export function untilHidden(signal: AbortSignal): AbortSignal {
  return AbortSignal.any([signal, inView.signal]);
}

interface FollowOptions {
  /** What to read again after each change. */
  refreshes: ControlOperation[];
  enabled?: boolean;
}

/** Follows a list of what waits by long poll, and gives its length. */
export function usePending<Name extends 'approvals.follow' | 'reviews.follow'>(
  name: Name,
  filter: RequestOf<Name>,
  { refreshes, enabled }: FollowOptions,
): number {
  const queryKey = [name, filter];
  const { data, isError } = useQuery<ApprovalUpdate>({
    queryKey,
    queryFn: ({ signal }) => {
      const after = queries.getQueryData<ApprovalUpdate>(queryKey)?.after;
      return request(name, { ...filter, after }, untilHidden(signal));
    },
    enabled,
    refetchInterval: ({ state }) => (state.error ? AFTER_FAILURE_MS : BETWEEN_POLLS_MS),
  });
  const refresh = useEffectEvent(() => {
    for (const each of refreshes) void queries.invalidateQueries({ queryKey: [each] });
  });
  // Reading again when the poll fails or recovers is what makes a page say that it is out of date.
  useEffect(() => refresh(), [data?.after, isError]);
  return data?.pending ?? 0;
}
