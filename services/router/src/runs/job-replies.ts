import { Injectable } from '@nestjs/common';
import { DEFAULT_JOB_WAIT_MS, meshError } from '#protocol';
import { Lifecycle } from '#service-kit';
import { timeLeft, type ValidCall } from '../call/call.js';
import type { Outcome } from '../call/outcome.js';
import { Payload } from '../payload.js';
import { JobCalls } from './job-calls.js';
import { endOf, hasClearEnd, jobOf } from './job-view.js';
import { Jobs, type StoredJob } from './jobs.js';
import type { JobRecord, StoredOutcome } from './run-record.js';

/** Answers a call that has started a job, or has found it under its idempotency key. */
@Injectable()
export class JobReplies {
  constructor(
    private readonly jobs: Jobs,
    private readonly calls: JobCalls,
    private readonly lifecycle: Lifecycle,
  ) {}

  async awaitEnd(call: ValidCall, job: StoredJob): Promise<Outcome> {
    const { is_short, expires_at } = job.record;
    if (!is_short) this.calls.remember(call, job.record.id);
    const usualWait = is_short ? expires_at - Date.now() : DEFAULT_JOB_WAIT_MS;
    // A caller may send `Wait-Ms` with every call, and it means nothing to a skill that is no job.
    const asked = is_short && !call.parent ? undefined : call.headers.waitMs;
    const latest = await this.jobs.watch(job, {
      until: ({ record }) =>
        record.ended_at !== undefined || (is_short === true && record.wait?.for === 'settlement'),
      on: 'rest',
      forMs: Math.min(Number(asked ?? usualWait), timeLeft(call)),
      signal: is_short ? undefined : this.lifecycle.stopping,
    });
    return outcomeOfJob(latest);
  }
}

export function outcomeOfJob(job: StoredJob): Outcome {
  const { id, is_short, request } = job.record;
  const ended = endOf(job.record);
  if (ended) {
    const settled = request.claim && true;
    return {
      ...liveOutcomeOf(job.record, ended),
      jobId: id,
      settled,
      isClearJob: hasClearEnd(job.record),
    };
  }

  const view = jobOf(job, { withReply: false });
  const waiting = view.waiting ? ` ${view.waiting.reason}` : '';
  const [code, state] = is_short
    ? ([
        'OUTCOME_UNKNOWN',
        'has not ended in time, and the mesh will finish it or undo it',
      ] as const)
    : (['JOB_RUNNING', 'has been accepted as a job, and has NOT finished'] as const);
  const message =
    `${request.skill} ${state}.${waiting} Do not report it as done, and do not start it again. ` +
    `Ask jobs.get for the job ${id}.`;
  const error = meshError(code, message, { job: view });
  return { ok: false, error, ran: 'maybe', remedy: 'none', jobId: id, isUnfinishedJob: true };
}

export function liveOutcomeOf({ hidden }: JobRecord, stored: StoredOutcome): Outcome {
  if (!stored.ok) return stored;
  return { ...stored, output: new Payload(stored.output), sensitiveValues: hidden };
}

/** Only what a caller is told. The rest is in the job's attempts. */
export function storedOutcomeOf(outcome: Outcome): StoredOutcome {
  const { fallback } = outcome;
  if (outcome.ok)
    return { ok: true, output: outcome.output.value, source: outcome.source, fallback };
  // Its key now gives this reply for good, so sending it again cannot help.
  const error = { ...outcome.error, retryable: false, retry_after_ms: undefined };
  return { ok: false, error, ran: outcome.ran, remedy: 'none', verdict: outcome.verdict, fallback };
}
