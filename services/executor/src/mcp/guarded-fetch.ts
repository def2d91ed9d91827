import { fetch, type RequestInit } from 'undici';
import type { Fetch } from '#mcp-client';
import type { Pools } from '../http/pools.js';

/** Reaches one origin, through the same proxy, authorities and address checks as HTTP skills. */
export function guardedFetch(
  origin: string,
  pools: Pools,
  connectTimeoutMs: number,
  moreHeaders: () => Record<string, string>,
): Fetch {
  return async (url, init) => {
    if (new URL(url).origin !== origin) throw new Error('A redirect leaves the origin.');
    return fetch(url, {
      ...(init as RequestInit),
      headers: { ...Object.fromEntries(new Headers(init?.headers)), ...moreHeaders() },
      redirect: 'manual',
      dispatcher: pools.poolFor(origin, connectTimeoutMs),
    });
  };
}
