import type { UpstreamResponse } from './exchange.js';

const LONGEST_WAIT_MS = 24 * 60 * 60 * 1000;

/** The wait that a Retry-After header asks for, in seconds or as a date. */
export function retryAfterMs(headers: UpstreamResponse['headers']): number | undefined {
  const value = headers['retry-after'];
  if (typeof value !== 'string') return undefined;
  // A date is set against the upstream's own clock where possible, as ours may differ.
  const now = httpDate(headers.date) || Date.now();
  const wait = /^\d+(\.\d+)?$/.test(value.trim()) ? Number(value) * 1000 : httpDate(value) - now;
  if (Number.isNaN(wait)) return undefined;
  return Math.min(Math.max(0, Math.ceil(wait)), LONGEST_WAIT_MS);
}

/** `Date.parse` alone finds a date in almost any text, such as "-5". */
function httpDate(value: unknown): number {
  return typeof value === 'string' && value.trim().endsWith(' GMT') ? Date.parse(value) : NaN;
}
