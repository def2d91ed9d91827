import { Injectable } from '@nestjs/common';
import type { Outcome } from '../call/outcome.js';
import { decodeAckId } from '../deduplication/ack-id.js';
import { WriteHistories } from '../deduplication/write-histories.js';
import { ClaimStore } from '../idempotency/claim-store.js';
import { afterJob, type RunningClaim } from '../idempotency/claim.js';
import type { JobRecord } from '../runs/run-record.js';

const RENEW_AFTER_MS = 6 * 60 * 60 * 1000;

/** A claim lasts for a day after its last change. A job's must last until a day after its end. */
@Injectable()
export class JobClaims {
  constructor(
    private readonly claims: ClaimStore,
    private readonly histories: WriteHistories,
  ) {}

  async renew(job: JobRecord): Promise<void> {
    const { claim, key, ack_id } = job.request;
    if (!claim || Date.now() < claim.renewed_at + RENEW_AFTER_MS) return;
    await this.claims.rewrite(claim.id, claimOf(job, claim), (held) => held);
    if (ack_id) await this.histories.renew(key.caller, decodeAckId(ack_id));
    claim.renewed_at = Date.now();
  }

  async conclude(job: JobRecord, outcome: Outcome): Promise<void> {
    const { claim } = job.request;
    if (claim)
      await this.claims.rewrite(claim.id, claimOf(job, claim), (held) => afterJob(held, outcome));
  }
}

function claimOf(
  { id, request, created_at }: JobRecord,
  { request_id, input_hash }: NonNullable<JobRecord['request']['claim']>,
): RunningClaim {
  const { version, fingerprint, key } = request;
  const origin = { request_id, version, fingerprint, caller: key.caller.id };
  return {
    state: 'running',
    origin,
    input_hash,
    expires_at: created_at,
    holder: id,
    run: id,
    job: true,
  };
}
