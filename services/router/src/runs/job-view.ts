import type { Job, JobState, JobStep, JobSummary, Meta, Reply } from '#protocol';
import { isDefinite } from '../call/outcome.js';
import type { JobRecord, StepRecord, StoredOutcome } from './run-record.js';

export function jobStateOf(record: JobRecord): JobState {
  const outcome = endOf(record);
  if (outcome?.ok) return 'succeeded';
  if (outcome) {
    return record.cancelled_by && outcome.error.code === 'CALL_CANCELLED' ? 'cancelled' : 'failed';
  }
  if (!record.has_begun) return 'queued';
  return record.wait ? 'waiting' : 'running';
}

export function endOf({ outcome, ended_at }: JobRecord): StoredOutcome | undefined {
  return ended_at === undefined ? undefined : outcome;
}

/** Whether it has ended so that its caller can tell what was done, and may safely start it anew. */
export function hasClearEnd(record: JobRecord): boolean {
  const outcome = endOf(record);
  if (!outcome) return false;
  if (outcome.ok || isDefinite(outcome) || record.request.effect === 'read') return true;
  // A handler may have written by itself, but a workflow does so only in its steps.
  const { not_undone } = outcome.error;
  return not_undone && !record.handler ? not_undone.length === 0 : outcome.ran === 'no';
}

export function summaryOf(record: JobRecord): JobSummary {
  const { id, request, ended_at } = record;
  const state = jobStateOf(record);
  const isOpen = ended_at === undefined;
  const { approval, ...wait } = record.wait ?? { approval: undefined };
  return {
    id,
    skill: request.skill,
    version: request.version,
    domain: request.domain,
    state,
    caller: request.key.caller,
    user: request.user,
    progress: {
      ...record.progress,
      fraction: state === 'succeeded' ? 1 : (record.progress?.fraction ?? 0),
    },
    waiting:
      'for' in wait
        ? {
            ...wait,
            since: timeOf(wait.since),
            until: wait.for === 'settlement' || wait.for === 'job' ? undefined : timeOf(wait.until),
          }
        : undefined,
    approval,
    cancelling: isOpen && record.cancelled_by ? true : undefined,
    undoing: isOpen && record.failure ? true : undefined,
    created_at: timeOf(record.created_at),
    updated_at: timeOf(record.updated_at),
    expires_at: timeOf(record.expires_at),
    ended_at: isOpen ? undefined : timeOf(ended_at),
  };
}

/** An operator is not shown the reply, whose sensitive values are not masked. */
export function jobOf(
  { record, revision }: { record: JobRecord; revision: number },
  { withReply }: { withReply: boolean },
): Job {
  const outcome = endOf(record);
  return {
    ...summaryOf(record),
    after: String(revision),
    steps: record.steps.map(stepOf),
    reply: outcome && withReply ? replyOf(record, outcome) : undefined,
    error_code: outcome && !outcome.ok ? outcome.error.code : undefined,
  };
}

function stepOf(step: StepRecord): JobStep {
  const { id, kind, skill, state, error, settled_by, started_at, ended_at } = step;
  const times = {
    started_at: timeOf(started_at),
    ended_at: ended_at === undefined ? undefined : timeOf(ended_at),
  };
  return { id, kind, skill, state, ...times, error, settled_by };
}

function replyOf(record: JobRecord, outcome: StoredOutcome): Reply {
  const { id, request, created_at, updated_at } = record;
  const meta: Meta = {
    request_id: id,
    job_id: id,
    skill: request.skill,
    version: request.version,
    fingerprint: request.fingerprint,
    effect: request.effect,
    source: outcome.ok ? outcome.source : undefined,
    degraded: outcome.fallback !== undefined,
    fallback: outcome.fallback,
    ack_id: hasClearEnd(record) ? request.ack_id : undefined,
    attempts: record.attempts.length,
    duration_ms: updated_at - created_at,
  };
  return outcome.ok
    ? { ok: true, output: outcome.output, meta }
    : { ok: false, error: outcome.error, meta };
}

function timeOf(epochMs: number): string {
  return new Date(epochMs).toISOString();
}
