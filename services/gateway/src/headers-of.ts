import type { FastifyRequest } from 'fastify';
import { HEADERS, type RequestHeaders } from '#protocol';

const FIELDS = Object.entries(HEADERS).map(
  ([field, name]) => [field as keyof RequestHeaders, name.toLowerCase()] as const,
);

export function headersOf({ headers }: FastifyRequest): RequestHeaders {
  const found: RequestHeaders = {};
  for (const [field, name] of FIELDS) {
    const value = headers[name];
    // Node reads one character from each byte, and a user's name may be in any script.
    // Bytes that are not UTF-8 become U+FFFD, which `findHeaderProblem` refuses.
    if (typeof value === 'string' && value) found[field] = Buffer.from(value, 'latin1').toString();
  }
  return found;
}
