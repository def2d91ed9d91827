import type { AuditRecord, CallRecord, Verdict } from '#protocol';

/** What one call says about a skill's health. */
export interface Observation {
  skill: string;
  /** Epoch milliseconds. */
  at: number;
  requestId: string;
  /** The error code, if the skill failed. */
  failure?: string;
}

const CIRCUIT_OPEN = 'CIRCUIT_OPEN';
const FAILING: Verdict[] = ['faulty', 'lost', 'unreachable'];

/** Nothing for a call that did not test the skill: a refusal, a cached answer, an excused attempt. */
export function observationOf(record: AuditRecord, at: number): Observation | undefined {
  // An intent or a late record tells of a call that has its reply, and no caller saw a shadow.
  if (record.kind !== 'reply' && record.kind !== 'step') return undefined;
  if (record.repeat_of !== undefined) return undefined;
  const call = { skill: record.skill, at, requestId: record.request_id };
  if (record.attempts.some(({ verdict }) => verdict === 'answered')) return call;
  const failure = failureOf(record);
  return failure === undefined ? undefined : { ...call, failure };
}

function failureOf({ attempts, outcome, fallback }: CallRecord): string | undefined {
  const failed = attempts.findLast(({ verdict }) => FAILING.includes(verdict));
  if (failed) return failed.outcome;
  return [outcome, fallback?.reason].includes(CIRCUIT_OPEN) ? CIRCUIT_OPEN : undefined;
}
