/** The same names serve over NATS and HTTP, in any letter case. */
export const HEADERS = {
  authorization: 'Authorization',
  user: 'On-Behalf-Of',
  version: 'Skill-Version',
  fingerprint: 'Skill-Fingerprint',
  idempotencyKey: 'Idempotency-Key',
  approvalId: 'Approval-Id',
  timeoutMs: 'Timeout-Ms',
  traceparent: 'traceparent',
} as const;

export type RequestHeaders = Partial<Record<keyof typeof HEADERS, string>>;

/** Header names and values as they are sent, leaving out those that are not set. */
export function headerEntries(headers: RequestHeaders): [name: string, value: string][] {
  return Object.entries(HEADERS).flatMap(([field, name]) => {
    const value = headers[field as keyof RequestHeaders];
    return value === undefined ? [] : [[name, value]];
  });
}
