import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import {
  deliver,
  type DeliveryPolicy,
  HttpChannel,
  type Outgoing,
  policyFor,
} from '#client/delivery';
import type { Json } from '#json';
import {
  allPages,
  type ControlOperation,
  type OutputOf,
  type Reply,
  type RequestHeaders,
  type RequestOf,
} from '#protocol';
import { outputOf } from './http.js';
import { withIdempotencyKey } from './idempotency.js';
import { REFRESH_MS } from './queries.js';
import { recheckSession, sessionHeaders } from './session.js';

/** A browser cannot tell a request that was never sent from one that was lost. */
const PATIENCE_MS = 0;

/** The session may have ended, or another tab may have replaced it. */
const SESSION_ERRORS = ['UNAUTHENTICATED', 'FORBIDDEN'];

async function send<Output>(outgoing: Outgoing, policy: DeliveryPolicy): Promise<Reply<Output>> {
  const channel = new HttpChannel('', { headers: sessionHeaders(), signal: policy.signal });
  const reply = await deliver(channel, outgoing, policy);
  if (!reply.ok && SESSION_ERRORS.includes(reply.error.code)) void recheckSession();
  return reply as Reply<Output>;
}

/** Throws an `ApiError` if the mesh refuses or does not answer. */
export async function request<Name extends ControlOperation>(
  name: Name,
  body: RequestOf<Name>,
  signal?: AbortSignal,
): Promise<OutputOf<Name>> {
  const outgoing = { address: name, headers: {}, body: JSON.stringify(body) };
  return outputOf(
    await send<OutputOf<Name>>(outgoing, { ...policyFor(name, PATIENCE_MS), signal }),
  );
}

export const PAGE_SIZE = 1000;

/** The list `name` of every page of an operation. */
export async function allItems<Name extends string, Page extends Record<Name, unknown[]>>(
  name: Name,
  read: (page: { limit: number; after?: string }) => Promise<Page & { next?: string }>,
): Promise<Page[Name][number][]> {
  const pages = await allPages((after) => read({ limit: PAGE_SIZE, after }));
  return pages.flatMap((page) => page[name]);
}

interface InvokeOptions extends Pick<RequestHeaders, 'user' | 'version' | 'approvalId'> {
  isWrite: boolean;
}

/** A job that takes longer is shown with its progress. */
const JOB_WAIT_MS = '500';

/** The input is JSON text, so that the mesh gets exactly what was typed. It never rejects. */
export function invoke(
  skill: string,
  input: string,
  { isWrite, ...headers }: InvokeOptions,
): Promise<Reply> {
  const call = (idempotencyKey?: string) =>
    send<Json>(
      {
        address: `invoke.${skill}`,
        headers: { ...headers, idempotencyKey, waitMs: JOB_WAIT_MS },
        body: input,
      },
      { repeatable: true, mayWrite: isWrite, patienceMs: PATIENCE_MS },
    );
  return isWrite ? withIdempotencyKey({ skill, input, ...headers }, call) : call();
}

interface ReadOptions<Output> {
  enabled?: boolean;
  /** How often to ask again while the page is in view. False for a read that the mesh records. */
  everyMs?: number | false | ((latest?: Output) => number | false);
}

/** Reads from the mesh, and follows what it read. The query's key is `[name, body]`. */
export function useOperation<Name extends ControlOperation>(
  name: Name,
  body: RequestOf<Name>,
  { enabled, everyMs = REFRESH_MS }: ReadOptions<OutputOf<Name>> = {},
): UseQueryResult<OutputOf<Name>> {
  return useQuery<OutputOf<Name>>({
    queryKey: [name, body],
    queryFn: ({ signal }) => request(name, body, signal),
    enabled,
    refetchInterval: ({ state }) => (typeof everyMs === 'function' ? everyMs(state.data) : everyMs),
  });
}
