import { RequireApproval } from '../approvals/require-approval.stage.js';
import { GrantAttachments } from '../attachments/grant-attachments.stage.js';
import { KeepAttachments } from '../attachments/keep-attachments.stage.js';
import { FollowAttempt } from '../attempts/follow-attempt.stage.js';
import { Authenticate } from '../auth/authenticate.stage.js';
import { Authorize, ReauthorizeWrite } from '../auth/authorize.stage.js';
import { Guard } from '../auth/guard.stage.js';
import { CancelRead } from '../cancellation/cancel-read.stage.js';
import { AttachToken } from '../connections/attach-token.stage.js';
import { RequireConnection } from '../connections/require-connection.stage.js';
import { Deduplicate } from '../deduplication/deduplicate.stage.js';
import { Idempotency } from '../idempotency/idempotency.stage.js';
import { Admit } from '../limits/admit.stage.js';
import { RateLimit, RateLimitApproved } from '../limits/rate-limit.stage.js';
import { RunPipeline } from '../pipelines/run-pipeline.stage.js';
import { RecordIntent } from '../recording/record-intent.stage.js';
import { RecordOutcome } from '../recording/record-outcome.stage.js';
import { TraceAttempt, TraceCall } from '../recording/trace.stage.js';
import { Breaker } from '../resilience/breaker.stage.js';
import { Cache } from '../resilience/cache.stage.js';
import { Fallback } from '../resilience/fallback.stage.js';
import { Retry } from '../resilience/retry.stage.js';
import { Reroute } from '../routing/reroute.stage.js';
import { Resolve } from '../routing/resolve.stage.js';
import { StartJob } from '../runs/start-job.stage.js';
import { Parse } from '../validation/parse.stage.js';
import { ValidateInput } from '../validation/validate-input.stage.js';
import { ValidateOutput } from '../validation/validate-output.stage.js';
import { StageList } from './stage-list.js';

/**
 * Everything that happens to a call before it is dispatched, outermost first.
 *
 * A `request` comes from a caller. A `nested` call is one that the router makes to answer another:
 * to a guard, a fallback skill or a pipeline's step. A `replay` shows an operator what one version
 * does, so nothing may answer in that version's place or count the result against it.
 */
export const STAGES = new StageList()
  .through(TraceCall)
  // Around every check, so that refused calls are recorded too, and no reply goes unrecorded.
  .through(RecordOutcome)
  .through(Authenticate, { skip: ['nested', 'replay'] })
  .through(Admit, { skip: ['nested', 'replay'] })
  .through(Parse, { skip: ['nested', 'replay'] })
  .through(Resolve, { skip: ['replay'] })
  .through(Authorize)
  // Before anything that is counted or stored, so that a mistake costs the caller nothing.
  .through(ValidateInput)
  .through(RateLimit)
  // Before the claims and the cache, so that no stored answer goes to a caller who is now refused.
  .through(Guard)
  // It chooses the key that the next stage claims.
  .through(Deduplicate)
  // Around all attempts and fallbacks: one key, one claim, one outcome.
  .through(Idempotency)
  // Inside the claim, so that a resent write gets its outcome even if its files have been deleted.
  .through(KeepAttachments)
  // Before the approval, so that nobody confirms a call that cannot run yet. Before the cache, so
  // that a user who has disconnected gets no more answers from their account.
  .through(RequireConnection)
  // Inside the claim, so that a resent write gets its outcome and needs no second approval.
  .through(RequireApproval)
  .through(RateLimitApproved)
  .through(RecordIntent)
  .through(ReauthorizeWrite, { skip: ['replay'] })
  // A call to a job ends here. The job's driver then takes it through the rest.
  .through(StartJob)
  // Outside the fallbacks, so that a fresh result is served even while the breaker is open.
  .through(Cache, { skip: ['replay'] })
  .through(Fallback, { skip: ['replay'] })
  // Inside the fallbacks: another version's answer is a full one, and a fallback's is degraded.
  .through(Reroute, { skip: ['replay'] })
  // The only place in the mesh that repeats an attempt.
  .through(Retry)
  .through(Breaker, { skip: ['replay'] })
  // Inside the breaker, which must not take a cancelled call for a timeout.
  .through(CancelRead)
  .through(TraceAttempt)
  // Inside the breaker, as output that breaks the contract is the skill's fault.
  .through(ValidateOutput)
  // Inside that check, which then sees the true size and type of each file.
  .through(GrantAttachments)
  .through(RunPipeline)
  .through(FollowAttempt)
  // Last: each attempt gets the current token, a revoked account is found out before it counts as
  // the skill's failure, and a job that cannot get a token still accounts for its earlier attempts.
  .through(AttachToken);

/** A job has its own way of waiting out a failure, and is cancelled by its id. */
export const JOB_STAGES = STAGES.after(StartJob).without(Cache, Fallback, Breaker, CancelRead);

/** An undo must not be refused when it is needed, so it is allowed before its step runs. */
export const UNDO_CHECKS = STAGES.only(
  Resolve,
  Authorize,
  Guard,
  RequireConnection,
  RequireApproval,
);
export const UNDO_STAGES = STAGES.without(Guard, RequireApproval);
