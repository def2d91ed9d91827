import type { IncomingMessage, RequestListener } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';

export interface Route {
  method: 'GET' | 'POST' | 'PUT';
  /** Its groups are the request's `params`. */
  path: RegExp;
  /** Whether it is served without the token. */
  open?: boolean;
  /** How long it takes to answer. */
  delayMs?: number;
  answer(request: { params: string[]; query: URLSearchParams; body: Body }): Answer;
}

export type Body = Record<string, unknown>;
export type Answer = [status: number, body: unknown];

const MAX_REMEMBERED_WRITES = 10_000;

export function listenerFor(routes: Route[], token: string): RequestListener {
  const writes = new LRUCache<string, Answer>({ max: MAX_REMEMBERED_WRITES });

  async function answer(request: IncomingMessage): Promise<Answer> {
    const { pathname, searchParams: query } = new URL(request.url ?? '/', 'http://shop');
    const route = routes.find(
      ({ method, path }) => method === request.method && path.test(pathname),
    );
    if (!route) return [404, { error: 'no_such_route' }];
    if (!route.open && request.headers.authorization !== `Bearer ${token}`) {
      return [401, { error: 'wrong_token' }];
    }

    if (route.delayMs) await sleep(route.delayMs);
    const params = route.path.exec(pathname)?.slice(1).map(decodeURIComponent) ?? [];
    if (route.method === 'GET') return route.answer({ params, query, body: {} });

    const body = JSON.parse(await text(request)) as Body;
    const key = request.headers['idempotency-key'];
    if (key === undefined) return route.answer({ params, query, body });
    // Callers choose their own keys, so a key alone does not tell one write from another.
    const write = JSON.stringify([key, pathname, body]);
    const first = writes.get(write) ?? route.answer({ params, query, body });
    writes.set(write, first);
    return first;
  }

  return (request, response) => {
    void answer(request)
      .catch((): Answer => [400, { error: 'bad_request' }])
      .then(([status, body]) => {
        response.writeHead(status, { 'Content-Type': 'application/json' });
        response.end(JSON.stringify(body));
      });
  };
}
