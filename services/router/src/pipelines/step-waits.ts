import { type Failed, refusal } from '../call/outcome.js';
import type { JobRecord, StepRecord, Wait } from '../runs/run-record.js';
import { waitForApproval, waitToLookAgain } from '../runs/waits.js';

/** Beyond its own retries, a step's skill may fail this often without effect. */
const MAX_FAILURES = 3;
const PAUSE_AFTER_FAILURE_MS = 500;
/** Giving up on an undo leaves its step's effect in place, so it is tried for much longer. */
const KEEP_UNDOING_MS = 24 * 60 * 60 * 1000;
/** An executor reports a result that no router stored within this time. */
const LATE_RESULT_MS = 6000;

/** For a step that had no effect: what it now waits for, or undefined if its failure is final. */
export function waitAfterRefusal(
  job: JobRecord,
  step: StepRecord,
  failed: Failed,
): Wait | undefined {
  const { approval, code, retry_after_ms = 0 } = failed.error;
  let wait: Wait;
  if (approval && code === 'APPROVAL_REQUIRED') {
    step.approval_id = approval.id;
    wait = waitForApproval(step.id, approval, step.wait);
  } else {
    // An upstream that is down is waited for, however often it is found so.
    const isFailure = failed.verdict === 'faulty' && code !== 'UNAVAILABLE';
    if (isFailure) step.failures = (step.failures ?? 0) + 1;
    if (!mayTryAgain(job, step, failed)) return undefined;
    const reason = `The step ${step.id} failed with ${code}, and will be tried again.`;
    const pause = Math.max(
      retry_after_ms,
      PAUSE_AFTER_FAILURE_MS * Math.min(step.failures ?? 0, 10),
    );
    wait = waitToLookAgain('retry', { step: step.id, reason }, step.wait, pause);
  }
  step.state = 'waiting';
  return (step.wait = wait);
}

function mayTryAgain(job: JobRecord, step: StepRecord, { error }: Failed): boolean {
  if (step.kind === 'undo') {
    const mayPass = error.retryable || error.code === 'SKILL_DISABLED';
    return mayPass && Date.now() < step.started_at + KEEP_UNDOING_MS;
  }
  return error.retryable && !job.is_short && (step.failures ?? 0) <= MAX_FAILURES;
}

/** A try by another router, or a job that the step started, is under way. */
export function waitForRunningStep(step: StepRecord, jobId: string | undefined): Wait {
  const { id } = step;
  const [kind, reason] = jobId
    ? (['job', `The step ${id} is the job ${jobId}.`] as const)
    : (['retry', `The step ${id} is still running.`] as const);
  step.state = 'running';
  return (step.wait = waitToLookAgain(kind, { step: id, reason }, step.wait));
}

/** A person is asked only once the mesh has no way left to find out by itself. */
export function waitForUnknownStep(step: StepRecord, mayRerun: boolean): Wait {
  const { id, skill, wait } = step;
  const isNew = step.state !== 'unknown';
  const since = isNew || !wait ? Date.now() : wait.since;
  step.state = 'unknown';
  if (wait?.for !== 'settlement' && (mayRerun || Date.now() < since + LATE_RESULT_MS)) {
    const reason = `No result has come for the step ${id} yet.`;
    return (step.wait = waitToLookAgain('retry', { step: id, reason }, isNew ? undefined : wait));
  }
  const reason =
    `The step ${id} called ${skill}, and no result came, so it may or may not have taken effect. ` +
    'An operator must find out, and settle it.';
  return (step.wait = waitToLookAgain('settlement', { step: id, reason }, wait, LATE_RESULT_MS));
}

export function notStarted(): Failed {
  return refusal('CALL_CANCELLED', 'The job stopped before this step ran.');
}
