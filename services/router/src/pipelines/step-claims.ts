import { Injectable } from '@nestjs/common';
import { IDEMPOTENCY_WINDOW_MS, meshError } from '#protocol';
import type { ParsedCall } from '../call/call.js';
import { type Failed, unknownOutcome } from '../call/outcome.js';
import { claimIdOf } from '../idempotency/claim-id.js';
import { ClaimStore } from '../idempotency/claim-store.js';
import { answerToRepeat, type Claim, isResumable, isRunning } from '../idempotency/claim.js';
import { outcomeOfJob } from '../runs/job-replies.js';
import { Jobs } from '../runs/jobs.js';
import { RunInterrupted } from '../runs/run.js';
import { SkillDirectory } from '../skills/skill-directory.js';
import { maskStepOutcome, type StepEnd } from './call-step.js';

/** No input has this hash, so a claim with it refuses every call. */
const CLOSED = 'closed';
const STORE_WAIT_MS = 10_000;
/** A claim that is missing after this long may have expired, and so proves nothing. */
const PROOF_LASTS_MS = IDEMPOTENCY_WINDOW_MS - 60 * 60 * 1000;

export interface EarlierTry extends StepEnd {
  /** For an unknown outcome: how the step can safely be called again, if it can. */
  rerun?: 'resume' | 'repeat';
}

/**
 * Finds out what an earlier try of a job's step did, from its claim. Calling the step again would
 * not tell, as the call may be refused before it gets to the claim.
 */
@Injectable()
export class StepClaims {
  constructor(
    private readonly claims: ClaimStore,
    private readonly jobs: Jobs,
    private readonly directory: SkillDirectory,
  ) {}

  /** Undefined if no try has had an effect. */
  async lookUp(call: ParsedCall, triedAt: number): Promise<EarlierTry | undefined> {
    const stored = await this.claims.read(idOf(call));
    if (stored) return this.read(call, stored.claim);
    return Date.now() < triedAt + PROOF_LASTS_MS ? undefined : unknownTry();
  }

  /** Like `lookUp`, and makes sure that a stalled router cannot run the step after all. */
  async close(call: ParsedCall): Promise<EarlierTry | undefined> {
    const error = meshError('CALL_CANCELLED', 'The job has given up this step.');
    const origin = { request_id: call.requestId, version: '', fingerprint: '' };
    const closed: Claim = { state: 'settled', origin, input_hash: CLOSED, result: { error } };
    const taken = await this.claims.take(idOf(call), closed, STORE_WAIT_MS);
    if (!taken) throw new RunInterrupted('unsaved');
    return this.read(call, taken.claim);
  }

  private async read(call: ParsedCall, claim: Claim): Promise<EarlierTry | undefined> {
    if (claim.state === 'released' || claim.input_hash === CLOSED) return undefined;
    const job = claim.job && claim.run !== undefined && (await this.jobs.rejoin(claim.run));
    const now = Date.now();
    // Its router died before it had stored the job.
    if (claim.job && !job && claim.state === 'running' && !isRunning(claim, now)) return undefined;

    const skill = this.directory.find(call.name, claim.origin.version);
    call.mask.add(skill?.redactInput(call.sent.value).hidden ?? []);
    const outcome = job ? outcomeOfJob(job) : answerToRepeat(claim, claim.input_hash, now);
    const mayRepeat = skill?.contract.idempotent === true && !claim.job;
    return {
      outcome: maskStepOutcome({ mask: call.mask, skill }, outcome),
      isWrite: skill?.contract.effect !== 'read',
      rerun: isResumable(claim) ? 'resume' : mayRepeat ? 'repeat' : undefined,
    };
  }
}

export function unknownTry(): EarlierTry & { outcome: Failed } {
  const error = unknownOutcome('No result came for this step.');
  return { outcome: { ok: false, error, ran: 'maybe', remedy: 'none' }, isWrite: true };
}

function idOf(call: ParsedCall): string {
  return claimIdOf(call, call.headers.idempotencyKey ?? '');
}
