import {
  type InfiniteData,
  useInfiniteQuery,
  type UseInfiniteQueryResult,
} from '@tanstack/react-query';
import { useEffect, useEffectEvent } from 'react';
import type { AuditPage } from '#protocol';
import { untilHidden } from '../../api/follow.js';
import { request } from '../../api/operations.js';
import { queries } from '../../api/queries.js';
import { auditFilterOf, type Filters } from './filter.js';

const PAGE_SIZE = 50;
const WAIT_MS = 20_000;
/** However busy the mesh is, the list changes no more often than a person can follow. */
const REST_MS = 1000;

const keyOf = (filters: Filters) => ['audit.query', 'calls', filters];

function newestPageOf(data?: InfiniteData<AuditPage>): InfiniteData<AuditPage> | undefined {
  return data && { pages: data.pages.slice(0, 1), pageParams: data.pageParams.slice(0, 1) };
}

/**
 * Following only says when to read the newest page again. So a flood of calls costs one page a
 * second, and what is shown never has a gap.
 */
export function useCalls(
  filters: Filters,
  isLive: boolean,
): UseInfiniteQueryResult<InfiniteData<AuditPage>> {
  const calls = useInfiniteQuery({
    queryKey: keyOf(filters),
    queryFn: ({ pageParam, signal }) =>
      request(
        'audit.query',
        { ...auditFilterOf(filters), limit: PAGE_SIZE, after: pageParam },
        signal,
      ),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ next }) => next,
    refetchOnWindowFocus: false,
    gcTime: 0,
  });

  const showAndWait = useEffectEvent(async (signal: AbortSignal) => {
    const filter = auditFilterOf(filters);
    const position = await request('audit.follow', filter, signal).catch(() => undefined);
    signal.throwIfAborted();
    if ((calls.data?.pages.length ?? 0) > 1) queries.setQueryData(keyOf(filters), newestPageOf);
    const { isError } = await calls.refetch({ cancelRefetch: false });
    if (position && !isError)
      await request('audit.follow', { ...filter, after: position.after, wait_ms: WAIT_MS }, signal);
  });

  const subject = JSON.stringify(filters);
  useEffect(() => {
    if (!isLive) return;
    const stop = new AbortController();
    const follow = async () => {
      while (!stop.signal.aborted) {
        // If the mesh is in trouble, the next reading of the page shows it.
        if (!document.hidden) await showAndWait(untilHidden(stop.signal)).catch(() => undefined);
        await new Promise((resolve) => setTimeout(resolve, REST_MS));
      }
    };
    void follow();
    return () => stop.abort();
  }, [isLive, subject]);

  return calls;
}
