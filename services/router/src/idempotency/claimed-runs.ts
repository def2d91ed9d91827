import { Injectable } from '@nestjs/common';
import { extendCall, type ValidCall } from '../call/call.js';
import { asRefusal, type Outcome, refusal, unknownOutcome } from '../call/outcome.js';
import type { Handler } from '../call/stage.js';
import { beforeWork, succeeds } from '../call/storage-wait.js';
import { JobReplies } from '../runs/job-replies.js';
import { Jobs } from '../runs/jobs.js';
import { RunStore } from '../runs/run-store.js';
import { newRunRecord, type Run } from '../runs/run.js';
import { ClaimStore } from './claim-store.js';
import { type Claim, holderOf, isRunning, shared } from './claim.js';
import { runFromProgress } from './progress-v1.js';

const UNREACHABLE =
  'The record of the first call with this Idempotency-Key could not be read in time.';
const JUST_ENDED = 'The first call with this Idempotency-Key has just ended.';

/** Leads from a claim to the pipeline or the job that runs under it. */
@Injectable()
export class ClaimedRuns {
  constructor(
    private readonly store: RunStore,
    private readonly claims: ClaimStore,
    private readonly jobs: Jobs,
    private readonly replies: JobReplies,
  ) {}

  /** For the call that holds the claim. */
  async run(call: ValidCall, claim: Claim, next: Handler<ValidCall>): Promise<Outcome> {
    const { run: id = call.requestId } = claim;
    if (claim.job) return next(extendCall(call, { runId: id }));
    if (!claim.resumes) return next(this.withRun(call, { record: newRunRecord(id) }));

    const outcome = await this.resume(call, id, claim, next).catch(asRefusal);
    if (outcome.ok || outcome.ran !== 'no' || call.run?.hasBegun === false) return outcome;
    // A refusal now does not undo the writes of the earlier try.
    const error = unknownOutcome(`The pipeline could not be resumed. ${outcome.error.message}`);
    return { ...outcome, ran: 'maybe', error };
  }

  /** For a call that repeats the one which started a job. Undefined if the claim must answer. */
  async joinJob(
    call: ValidCall,
    { id, claim }: { id: string; claim: Claim },
    start: () => Promise<Outcome>,
  ): Promise<Outcome | undefined> {
    const { run: runId = '', origin } = claim;
    const job = await beforeWork(call, this.jobs.rejoin(runId), UNREACHABLE);
    if (job) return { ...(await this.replies.awaitEnd(call, job)), repeats: origin };
    if (claim.state !== 'running' || isRunning(claim, Date.now())) return undefined;
    // The first call died or stalled before it had stored the job. With the same id there is still only one.
    const held = await beforeWork(
      call,
      this.claims.update(id, holderOf(claim), shared),
      UNREACHABLE,
    );
    if (held?.state !== 'running') return refusal('UNAVAILABLE', `${JUST_ENDED} Send it again.`);
    extendCall(call, { runId });
    return start();
  }

  /** The claim now holds the pipeline's outcome, so what its steps gave need not be kept. */
  forget(run: Run): void {
    if (run.hasBegun) void succeeds(run.discard());
  }

  private async resume(
    call: ValidCall,
    id: string,
    { progress }: Claim,
    next: Handler<ValidCall>,
  ): Promise<Outcome> {
    const stored = await beforeWork(call, this.store.read(id), UNREACHABLE);
    const record = progress ? runFromProgress(id, progress) : newRunRecord(id);
    const resumed = this.withRun(call, stored ?? { record });
    // Its approval was spent when it began.
    return next(extendCall(resumed, { approval: resumed.run.record.approval ?? call.approval }));
  }

  private withRun(
    call: ValidCall,
    stored: Parameters<RunStore['open']>[0],
  ): ValidCall & { run: Run } {
    return extendCall(call, { run: this.store.open(stored, call.key.caller.id) });
  }
}
