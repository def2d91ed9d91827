import { fetch, type RequestInit } from 'undici';
import type { Fetch } from '#mcp-upstream';
import type { HttpConfig } from '../http/config.js';
import type { Pools } from '../http/pools.js';

/** Reaches one origin, through the same proxy, authorities and address checks as HTTP skills. */
export function guardedFetch(origin: string, pools: Pools, config: HttpConfig): Fetch {
  return async (url, init) => {
    if (new URL(url).origin !== origin) throw new Error('A redirect leaves the origin.');
    const response = await fetch(url, {
      ...(init as RequestInit),
      headers: [...new Headers(init?.headers)],
      redirect: 'manual',
      dispatcher: pools.poolFor(origin, config.upstreamConnectTimeoutMs),
    });
    const body = response.body?.pipeThrough(limitedTo(config.upstreamMaxResponseBytes));
    return new Response(body, { status: response.status, headers: [...response.headers] });
  };
}

function limitedTo(maxBytes: number): TransformStream<Uint8Array, Uint8Array> {
  let bytes = 0;
  return new TransformStream({
    transform(chunk, controller) {
      bytes += chunk.length;
      if (bytes <= maxBytes) controller.enqueue(chunk);
      else controller.error(new Error('The body is over SKILLBUS_UPSTREAM_MAX_RESPONSE_BYTES.'));
    },
  });
}
