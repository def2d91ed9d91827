import {
  type InfiniteData,
  infiniteQueryOptions,
  useInfiniteQuery,
  type UseInfiniteQueryResult,
  useQuery,
} from '@tanstack/react-query';
import type { RequestOf } from '#protocol';
import { FOLLOW_MS } from '../../api/follow.js';
import { request } from '../../api/operations.js';
import { KEEP_FOR_BACK_MS, queries } from '../../api/queries.js';
import { readTrail, type TrailPage } from '../../api/trail.js';
import { auditFilterOf, type Filters } from '../call-filter.js';

const PAGE_SIZE = 50;

type Pages = InfiniteData<TrailPage, RequestOf<'audit.query'> | undefined>;

const listOf = (filters: Filters) =>
  infiniteQueryOptions<TrailPage, Error, Pages, unknown[], RequestOf<'audit.query'> | undefined>({
    queryKey: ['audit.query', 'calls', filters],
    queryFn: ({ pageParam, signal }) =>
      readTrail(pageParam ?? auditFilterOf(filters), PAGE_SIZE, signal),
    initialPageParam: undefined,
    getNextPageParam: ({ next }) => next,
    gcTime: KEEP_FOR_BACK_MS,
  });

/** The pages that the list shows, or is about to. */
export async function shownPages(filters: Filters): Promise<TrailPage[]> {
  return (await queries.infiniteQuery({ ...listOf(filters), staleTime: 'static' })).pages;
}

export function isKept(filters: Filters): boolean {
  return queries.getQueryData(listOf(filters).queryKey) !== undefined;
}

function newestPageOf(data?: Pages): Pages | undefined {
  return data && { pages: data.pages.slice(0, 1), pageParams: data.pageParams.slice(0, 1) };
}

/**
 * Following only says when to read the newest page again. So a flood of calls costs one page a
 * second, and what is shown never has a gap.
 */
export function useCalls(filters: Filters, isLive: boolean): UseInfiniteQueryResult<Pages> {
  const list = listOf(filters);
  // Nothing but following changes the list, so that a paused one holds still.
  const calls = useInfiniteQuery({ ...list, staleTime: 'static', refetchInterval: false });

  const positionKey = ['audit.follow', filters];
  useQuery({
    queryKey: positionKey,
    async queryFn({ signal }) {
      const after = queries.getQueryData<string | null>(positionKey) ?? undefined;
      const asked = { ...auditFilterOf(filters), after, wait_ms: 0 };
      // If the mesh is in trouble, reading the page shows it.
      const update = await request('audit.follow', asked, signal).catch(() => undefined);
      if (after && update?.records.length === 0) return update.after;

      const position = await request('audit.follow', auditFilterOf(filters), signal).catch(
        () => undefined,
      );
      signal.throwIfAborted();
      queries.setQueryData(list.queryKey, newestPageOf);
      const { isError } = await calls.refetch({ cancelRefetch: false });
      return position && !isError ? position.after : null;
    },
    enabled: isLive,
    refetchInterval: FOLLOW_MS,
  });

  return calls;
}
