import type { IncomingHttpHeaders } from 'node:http';
import { Pool } from 'undici';
import { CALL_TIMEOUT_MS } from '../workload.js';

export type RequestHeaders = Record<string, string>;

export interface Answer {
  headers: IncomingHttpHeaders;
  text: string;
}

/** Sends a value as JSON, and rejects unless the status is 2xx. */
export type Post = (body: object, headers?: RequestHeaders) => Promise<Answer>;

/**
 * The load generator of every system that is called over HTTP. It shares the cores with the servers,
 * so it uses undici's cheapest interface, with no streams.
 */
export function postTo(url: string, usual: RequestHeaders = {}): Post {
  const { origin, pathname: path } = new URL(url);
  const pool = new Pool(origin, { headersTimeout: CALL_TIMEOUT_MS });
  return (value, further) =>
    new Promise((resolve, reject) => {
      const headers = { 'content-type': 'application/json', ...usual, ...further };
      const chunks: Buffer[] = [];
      let response: { status: number; headers: IncomingHttpHeaders };
      pool.dispatch(
        { method: 'POST', path, headers, body: JSON.stringify(value) },
        {
          // undici tells this form of handler from its older one by this method.
          onRequestStart: () => undefined,
          onResponseStart: (_, status, headers) => void (response = { status, headers }),
          onResponseData: (_, chunk) => void chunks.push(chunk),
          onResponseEnd() {
            const text = Buffer.concat(chunks).toString();
            if (response.status < 300) resolve({ headers: response.headers, text });
            else reject(new Error(`${url} answered ${response.status}: ${text}`));
          },
          onResponseError: (_, error) => reject(error),
        },
      );
    });
}
