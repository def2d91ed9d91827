import { MAX_HEADER_LENGTH, MAX_TIMEOUT_MS } from './limits.js';

/** The same names serve over NATS and HTTP, in any letter case. */
export const HEADERS = {
  authorization: 'Authorization',
  user: 'On-Behalf-Of',
  conversation: 'Conversation-Id',
  version: 'Skill-Version',
  fingerprint: 'Skill-Fingerprint',
  idempotencyKey: 'Idempotency-Key',
  approvalId: 'Approval-Id',
  timeoutMs: 'Timeout-Ms',
  traceparent: 'traceparent',
} as const;

export type RequestHeaders = Partial<Record<keyof typeof HEADERS, string>>;

/** By their names on the wire, leaving out those that are not set. */
export function namedHeaders(headers: RequestHeaders): Record<string, string> {
  const named: Record<string, string> = {};
  for (const field in headers) {
    const value = headers[field as keyof RequestHeaders];
    if (value !== undefined) named[HEADERS[field as keyof RequestHeaders]] = value;
  }
  return named;
}

/** What is wrong with these headers, in words for the caller, if anything is. */
export function faultInHeaders(headers: RequestHeaders): string | undefined {
  for (const field in headers) {
    const value = headers[field as keyof RequestHeaders];
    if (value === undefined || !Object.hasOwn(HEADERS, field) || isOneLine(value)) continue;
    const name = HEADERS[field as keyof RequestHeaders];
    return `The ${name} header must be one line of 1 to ${MAX_HEADER_LENGTH} characters.`;
  }
  const { timeoutMs = '1' } = headers;
  if (!/^[1-9]\d*$/.test(timeoutMs) || Number(timeoutMs) > MAX_TIMEOUT_MS) {
    return `${HEADERS.timeoutMs} must be a whole number of milliseconds, from 1 to ${MAX_TIMEOUT_MS}.`;
  }
  return undefined;
}

function isOneLine(value: string): boolean {
  return value.length <= MAX_HEADER_LENGTH && value.trim() !== '' && !/\p{Cc}/u.test(value);
}
