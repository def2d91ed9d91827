import type { Exchange, UpstreamRequest } from './exchange.js';

export const MAX_REDIRECTS = 3;

const SEE_OTHER = 303;
const REDIRECTS = new Set([301, 302, SEE_OTHER, 307, 308]);

/** The request that a redirect asks for, unless credentials would leave the origin with it. */
export function redirectOf(result: Exchange): UpstreamRequest | undefined {
  if (result.stage !== 'answered') return undefined;
  const { request, response } = result;
  const { location } = response.headers;
  if (!REDIRECTS.has(response.status) || typeof location !== 'string') return undefined;
  if (!URL.canParse(location, request.url.href)) return undefined;

  const url = new URL(location, request.url);
  if (url.origin !== request.url.origin) return undefined;
  if (response.status !== SEE_OTHER) return { ...request, url };
  const { 'content-type': contentType, ...headers } = request.headers;
  return { method: 'GET', url, headers };
}

/**
 * Whether a write's answer says "done, and the result is over there". Any other redirect asks for
 * the write again, and so might the GET that follows a write that was itself a GET.
 */
export function pointsToResult(result: Exchange): boolean {
  if (result.stage !== 'answered') return false;
  return result.response.status === SEE_OTHER && result.request.method !== 'GET';
}
