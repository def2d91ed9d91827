import { fileURLToPath } from 'node:url';
import fastifyStatic from '@fastify/static';
import type { FastifyInstance } from 'fastify';
import { CONSOLE_PATH } from '#protocol';

const BUILT_CONSOLE = fileURLToPath(new URL('../../../console', import.meta.url));

/** Whatever else is below the console's path is one of its views. */
const FILE = /^(assets\/)?[\w-][\w.-]*\.\w+$/;

const POLICY = [
  "default-src 'none'",
  ...['script', 'style', 'font', 'connect', 'manifest'].map((kind) => `${kind}-src 'self'`),
  "img-src 'self' data:",
  "base-uri 'none'",
  "form-action 'self'",
  "frame-ancestors 'none'",
];

/** On every response, as a skill's output is no more to be run or framed than a page is. */
export const BROWSER_HEADERS = {
  'Content-Security-Policy': POLICY.join('; '),
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Resource-Policy': 'same-origin',
  'Referrer-Policy': 'same-origin',
  'X-Content-Type-Options': 'nosniff',
};

export function serveConsole(server: FastifyInstance): void {
  void server.register(fastifyStatic, { root: BUILT_CONSOLE, serve: false });
  for (const path of ['/', CONSOLE_PATH.slice(0, -1)]) {
    server.get(path, (_request, response) => response.redirect(CONSOLE_PATH));
  }
  server.get<{ Params: { '*': string } }>(`${CONSOLE_PATH}*`, ({ params }, response) => {
    const path = FILE.test(params['*']) ? params['*'] : 'index.html';
    // An asset's name has the hash of its content.
    const caching = path.startsWith('assets/') ? { maxAge: '1y', immutable: true } : {};
    return response.sendFile(path, caching);
  });
}
