import { Injectable } from '@nestjs/common';
import { validate as isUuid, version as uuidVersion } from 'uuid';
import { traitsOf } from '#contract';
import { userScopeOf } from '#protocol';
import { newId, sha256, within } from '#service-kit';
import { extendCall, isWrite, timeLeft, type ValidCall } from '../call/call.js';
import { type Outcome, refusal } from '../call/outcome.js';
import type { Handler, Stage } from '../call/stage.js';
import { waitAfterWork, waitBeforeWork } from '../call/storage-wait.js';
import { longestAttempts } from '../resilience/backoff.js';
import { claimIdOf, inputHashOf } from './claim-id.js';
import { ClaimStore } from './claim-store.js';
import { answerToRepeat, holderOf, type RunningClaim, settledOutcome } from './claim.js';
import { ClaimedRuns } from './claimed-runs.js';

/** Time for a write's records to be stored, beyond that of its attempts. */
const CLAIM_SLACK_MS = 1000;
/** A job is stored within this time, unless its router has died. */
const JOB_ACCEPTANCE_MS = 3000;
const RANDOM_UUID = 4;

/** Lets a write run at most once for each key, by claiming the key before anything is dispatched. */
@Injectable()
export class Idempotency implements Stage<ValidCall> {
  constructor(
    private readonly claims: ClaimStore,
    private readonly runs: ClaimedRuns,
  ) {}

  handle(call: ValidCall, next: Handler<ValidCall>): Promise<Outcome> {
    const key = call.headers.idempotencyKey;
    const needsClaim = isWrite(call) || call.skill.runsAsJob;
    // A fallback skill runs under the claim of the write that it replaces.
    if (!needsClaim || key === undefined || call.parent?.role === 'fallback') return next(call);
    return this.runOnce(call, key, next);
  }

  private async runOnce(call: ValidCall, key: string, next: Handler<ValidCall>): Promise<Outcome> {
    const id = claimIdOf(call, key);
    await this.requireRoom(call, id);
    const mine = claimFor(call);
    const forwardedKey = call.forwardedKey ?? (await this.keyToForward(call, key));
    const taken = forwardedKey && (await this.claims.take(id, mine, waitBeforeWork(call)));
    if (!taken) {
      const cause = 'The idempotency key could not be claimed in time, so the write did not run.';
      return refusal('UNAVAILABLE', `${cause} Try again shortly.`);
    }
    const { claim } = taken;
    const held = { claim: id, forwardedKey, keyVersion: claim.origin.version };
    if (holderOf(claim) !== holderOf(mine)) {
      const isSameJob = claim.job && claim.input_hash === mine.input_hash;
      const start = (): Promise<Outcome> => next(extendCall(call, held));
      const joined = isSameJob ? await this.runs.joinJob(call, { id, claim }, start) : undefined;
      return joined ?? answerToRepeat(claim, mine.input_hash, Date.now());
    }

    extendCall(call, held);
    if (call.parent?.call.run?.isJob()) call.claimExpiresAt = mine.expires_at;
    const outcome = await (claim.run === undefined ? next(call) : this.runs.run(call, claim, next));
    // A job concludes its own claim.
    if (outcome.jobId !== undefined) return outcome;

    const storing = this.claims.conclude(id, taken, outcome);
    call.pendingStores.push(storing);
    const stored = await within(waitAfterWork(call), storing).catch(() => undefined);
    if (call.run && stored !== undefined && stored?.state !== 'unknown') this.runs.forget(call.run);
    // A late result may have been stored first. The caller gets what a repeat would get.
    if (stored?.state !== 'settled') return outcome;
    return { ...settledOutcome(stored), servedBy: outcome.servedBy };
  }

  /** A repeat needs no room, and a pipeline that was let in is not stopped halfway. */
  private async requireRoom(call: ValidCall, id: string): Promise<void> {
    if (call.parent?.call.claim ?? call.parent?.call.run) return;
    const refused = await this.claims.quota.refusalFor(call.key.caller.id);
    if (!refused) return;
    const earlier = await within(waitBeforeWork(call), this.claims.read(id)).catch(() => undefined);
    if (!earlier || earlier.claim.state === 'released') throw refused;
  }

  /**
   * An upstream sees one client, the mesh, and would give a second caller who also sends `order:1`
   * the first one's result. So a key goes on unchanged only for the first caller and user to send it.
   */
  private async keyToForward(call: ValidCall, key: string): Promise<string | undefined> {
    if (isUuid(key) && uuidVersion(key) === RANDOM_UUID) return key;
    const caller = call.key.caller.id;
    const scope = sha256(JSON.stringify([caller, userScopeOf(call)])).slice(0, 16);
    const first = await this.claims.firstScopeOf(key, { scope, caller }, waitBeforeWork(call));
    return first && (first === scope ? key : `${key}.${scope}`);
  }
}

function claimFor(call: ValidCall): RunningClaim {
  const { contract, fingerprint } = call.skill;
  const { runsAsJob } = call.skill;
  const time = Math.min(timeLeft(call), runsAsJob ? JOB_ACCEPTANCE_MS : longestAttempts(contract));
  const run = runsAsJob || traitsOf(contract).composite ? newId() : undefined;
  return {
    state: 'running',
    origin: {
      request_id: call.requestId,
      version: contract.version,
      fingerprint,
      caller: call.key.caller.id,
    },
    input_hash: inputHashOf(call),
    expires_at: Math.round(Date.now() + time + CLAIM_SLACK_MS),
    holder: runsAsJob ? run : call.claimant,
    run,
    job: runsAsJob || undefined,
  };
}
