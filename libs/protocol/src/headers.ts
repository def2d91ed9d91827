import { MAX_HEADER_LENGTH, MAX_TIMEOUT_MS, MAX_USER_TOKEN_LENGTH } from './limits.js';

/** The same names serve over NATS and HTTP, in any letter case. */
export const HEADERS = {
  authorization: 'Authorization',
  user: 'On-Behalf-Of',
  userToken: 'User-Token',
  conversation: 'Conversation-Id',
  version: 'Skill-Version',
  fingerprint: 'Skill-Fingerprint',
  idempotencyKey: 'Idempotency-Key',
  toolCallId: 'Tool-Call-Id',
  callId: 'Call-Id',
  approvalId: 'Approval-Id',
  timeoutMs: 'Timeout-Ms',
  waitMs: 'Wait-Ms',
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

/** For `fetch`, which sends one byte for each character, while a user's name may be in any script. */
export function headersForFetch(headers: RequestHeaders): Record<string, string> {
  const named = namedHeaders(headers);
  for (const [name, value] of Object.entries(named)) {
    named[name] = String.fromCharCode(...new TextEncoder().encode(value));
  }
  return named;
}

/** What is wrong with these headers, in words for the caller, if anything is. */
export function findHeaderProblem(headers: RequestHeaders): string | undefined {
  for (const field in headers) {
    const value = headers[field as keyof RequestHeaders];
    const maxLength = field === 'userToken' ? MAX_USER_TOKEN_LENGTH : MAX_HEADER_LENGTH;
    const problem =
      value !== undefined && Object.hasOwn(HEADERS, field) && findValueProblem(value, maxLength);
    if (problem) return `The ${HEADERS[field as keyof RequestHeaders]} header ${problem}.`;
  }
  const { timeoutMs = '1', waitMs = '0' } = headers;
  if (!/^[1-9]\d*$/.test(timeoutMs) || Number(timeoutMs) > MAX_TIMEOUT_MS) {
    return `${HEADERS.timeoutMs} must be a whole number of milliseconds, from 1 to ${MAX_TIMEOUT_MS}.`;
  }
  if (!/^\d+$/.test(waitMs) || Number(waitMs) > MAX_TIMEOUT_MS) {
    return `${HEADERS.waitMs} must be a whole number of milliseconds, from 0 to ${MAX_TIMEOUT_MS}.`;
  }
  return undefined;
}

/** A value that cannot arrive exactly is refused, since two users' ids could then become one. */
function findValueProblem(value: string, maxLength: number): string | undefined {
  if (value === '' || value.length > maxLength || /\p{Cc}/u.test(value)) {
    return `must be one line of 1 to ${maxLength} characters`;
  }
  // Decoders put U+FFFD in place of bytes that are not UTF-8, and encoders in place of a lone surrogate.
  if (/[\uFFFD\p{Cs}]/u.test(value)) {
    return 'is not valid UTF-8 text. Send its UTF-8 bytes: many HTTP libraries send Latin-1 by default';
  }
  return value.trim() === value ? undefined : 'must not start or end with white space';
}
