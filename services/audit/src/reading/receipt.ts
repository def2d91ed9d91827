import type { AuditRecord, CallRecord, Receipt } from '#protocol';

export const UNKNOWN = 'OUTCOME_UNKNOWN';

/**
 * What the records of one request, oldest first, say happened. Fields are picked by name, so that
 * one added for operators cannot reach a caller.
 */
export function receiptFrom(records: AuditRecord[]): Receipt | undefined {
  const ofKind = (kind: CallRecord['kind']): CallRecord[] =>
    records.filter((record): record is CallRecord => record.kind === kind && !record.step);
  const [reply] = [...ofKind('reply'), ...ofKind('shadow')];
  // Each attempt of a retried write may report, and one success is the truth of the whole call.
  const results = ofKind('late').filter(({ outcome }) => outcome !== UNKNOWN);
  const late = results.find(({ outcome }) => outcome === 'ok') ?? results.at(-1);
  const call = reply ?? ofKind('intent')[0] ?? ofKind('late')[0];
  if (!call) return undefined;

  const known = reply?.outcome === UNKNOWN ? undefined : reply;
  const end = known ?? late ?? call;
  return {
    request_id: call.request_id,
    at: call.at,
    caller: call.caller,
    user: call.user,
    person: call.person,
    user_verified: call.user_verified,
    conversation: call.conversation,
    skill: call.skill,
    version: call.version ?? end.version,
    effect: call.effect,
    idempotency_key: call.idempotency_key,
    approval_id: call.approval_id,
    repeat_of: call.repeat_of,
    job_id: call.job_id,
    input: call.input,
    input_hash: call.input_hash,
    input_bytes: call.input_bytes,
    input_redacted: call.input_redacted,
    outcome: end.outcome ?? UNKNOWN,
    output: end.output,
    error: end.error,
    source: end.source,
    fallback: end.fallback,
    degraded: end.fallback !== undefined,
    attempts: Math.max(call.attempts.length, end.attempts.length),
    duration_ms: end.duration_ms,
    late: end === late,
  };
}
