import { Injectable } from '@nestjs/common';
import { infoOf } from '#mesh-state';
import { meshError } from '#protocol';
import { newId, within } from '#service-kit';
import { endOf } from '../attachments/call-use.js';
import { isWrite, stepDepthOf, type ValidCall } from '../call/call.js';
import { type Failed, type Outcome, refusal, unknownOutcome } from '../call/outcome.js';
import type { Handler, Stage } from '../call/stage.js';
import { waitBeforeWork } from '../call/storage-wait.js';
import { inputHashOf } from '../idempotency/claim-id.js';
import { RouterConfig } from '../router.config.js';
import { JobQueue, laneOf } from './job-queue.js';
import { JobReplies } from './job-replies.js';
import { Jobs, type StoredJob } from './jobs.js';
import type { JobRecord } from './run-record.js';
import { RunStore } from './run-store.js';
import { newRunRecord, RunInterrupted } from './run.js';

/** Stores a call that has passed its checks as a job. A driver takes it through the later stages. */
@Injectable()
export class StartJob implements Stage<ValidCall> {
  constructor(
    private readonly store: RunStore,
    private readonly queue: JobQueue,
    private readonly jobs: Jobs,
    private readonly replies: JobReplies,
    private readonly config: RouterConfig,
  ) {}

  handle(call: ValidCall, next: Handler<ValidCall>): Promise<Outcome> {
    return call.skill.runsAsJob ? this.start(call) : next(call);
  }

  private async start(call: ValidCall): Promise<Outcome> {
    const refused = misuseOf(call) ?? (await this.lackOfRoom(call));
    if (refused) return refused;
    const record = newJobRecord(call);
    const job = await within(waitBeforeWork(call), this.accept(record)).catch(() => undefined);
    return job ? this.replies.awaitEnd(call, job) : unconfirmed(call, record.id);
  }

  /** A job that was let in is not stopped halfway for lack of room. */
  private async lackOfRoom({ key, name, parent }: ValidCall): Promise<Failed | undefined> {
    if (parent?.call.run?.isJob()) return undefined;
    const refused = await this.store.quota.refusalFor(key.caller.id);
    if (refused) throw refused;
    const { maxQueuedJobs } = this.config;
    if (this.queue.backlogOf(laneOf({ key, skill: name })) < maxQueuedJobs) return undefined;
    const cause = `Your key has ${maxQueuedJobs} jobs of ${name} queued, so this one was not accepted.`;
    return refusal('OVERLOADED', `${cause} Try again when some have ended.`, {
      retry_after_ms: 1000,
    });
  }

  private async accept(record: JobRecord): Promise<StoredJob | undefined> {
    try {
      const job = await this.store.create(record);
      await this.queue.wake(record);
      return job;
    } catch (error) {
      // Another call with the same idempotency key has stored it first.
      if (error instanceof RunInterrupted && error.reason === 'lost')
        return this.jobs.rejoin(record.id);
      throw error;
    }
  }
}

function misuseOf({ skill, name, parent }: ValidCall): Failed | undefined {
  if (skill.contract.mode !== 'job') return undefined;
  if (!parent || (parent.role === 'step' && parent.call.run?.isJob())) return undefined;
  const cure = `Give ${parent.call.name} "mode: job" and call it as a step.`;
  return refusal(
    'FORBIDDEN',
    `${name} is a job, and ${parent.call.name} cannot wait for it. ${cure}`,
  );
}

function newJobRecord(call: ValidCall): JobRecord {
  const { skill, user, person, input, claim, parent } = call;
  const { contract, fingerprint } = skill;
  const { conversation, traceparent, idempotencyKey, version } = call.headers;
  const now = Date.now();
  const isShort = contract.mode !== 'job';
  const ownInput = new Set(skill.redactInput(input).hidden);
  return {
    ...newRunRecord(call.runId ?? newId(), call.approval),
    hidden: [...call.mask.values].filter((value) => !ownInput.has(value)),
    request: {
      skill: call.name,
      version: contract.version,
      fingerprint,
      domain: contract.domain,
      effect: contract.effect,
      key: infoOf(call.key),
      user,
      person,
      headers: {
        conversation,
        traceparent,
        idempotencyKey,
        version,
        fingerprint: call.headers.fingerprint,
      },
      input,
      forwarded_key: call.forwardedKey,
      claim:
        claim === undefined
          ? undefined
          : {
              id: claim,
              input_hash: inputHashOf(call),
              request_id: call.requestId,
              renewed_at: now,
            },
      ack_id: call.jobAckId,
      depth: stepDepthOf(call),
      parent: parent?.call.run?.isJob() ? parent.call.run.record.id : undefined,
      parent_ends_at: parent && endOf(parent.call),
      replay_of: call.replayOf,
    },
    is_short: isShort || undefined,
    created_at: now,
    updated_at: now,
    // A caller's deadline bounds only its wait for a job.
    expires_at: Math.round(Math.min(now + contract.timeout_ms, isShort ? call.deadline : Infinity)),
    attempts: [],
  };
}

/** The job may yet be stored, so its claim is kept. */
function unconfirmed(call: ValidCall, jobId: string): Failed {
  const cause = 'The broker did not confirm the job in time, and it may or may not run.';
  const unkeyed = isWrite(call) ? unknownOutcome(cause) : meshError('UNAVAILABLE', cause);
  const error = call.claim
    ? meshError('IN_PROGRESS', `${cause} Send the call again with the same Idempotency-Key.`)
    : unkeyed;
  return { ok: false, error, ran: 'maybe', remedy: 'none', jobId };
}
