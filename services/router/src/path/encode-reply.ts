import type { Failure, Meta } from '#protocol';
import type { AnyCall } from '../call/call.js';
import type { Outcome } from '../call/outcome.js';

/** The JSON of a `Reply`. An output is JSON already, so it is spliced in. */
export function encodeReply(call: AnyCall, outcome: Outcome): string {
  const meta = metaOf(call, outcome);
  if (!outcome.ok)
    return JSON.stringify({ ok: false, error: outcome.error, meta } satisfies Failure);
  return `{"ok":true,"output":${outcome.output.json},"meta":${JSON.stringify(meta)}}`;
}

function metaOf(call: AnyCall, outcome: Outcome): Meta {
  const now = Date.now();
  const skill = outcome.servedBy ?? call.skill;
  return {
    request_id: call.requestId,
    skill: skill?.contract.name,
    version: outcome.repeats?.version ?? skill?.contract.version,
    fingerprint: outcome.repeats?.fingerprint ?? skill?.fingerprint,
    effect: skill?.contract.effect,
    deprecated: call.deprecated,
    source: outcome.ok ? outcome.source : undefined,
    degraded: outcome.fallback !== undefined,
    fallback: outcome.fallback,
    age_ms: outcome.ok && outcome.producedAt ? Math.max(0, now - outcome.producedAt) : undefined,
    job_id: outcome.jobId,
    repeat_of: outcome.repeats?.request_id,
    deduplicated: outcome.deduplication?.isRepeat ? true : undefined,
    ack_id: outcome.deduplication?.ackId,
    idempotency_key: outcome.deduplication?.key,
    settled: outcome.settled,
    attempts: call.attempts.length,
    duration_ms: now - call.receivedAt,
    recorded: outcome.ok ? undefined : outcome.recorded,
  };
}
