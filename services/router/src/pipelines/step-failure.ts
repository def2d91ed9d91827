import { type MeshErrorCode, shorten } from '#contract';
import { fateOf, isMeshErrorCode, meshError } from '#protocol';
import type { ValidCall } from '../call/call.js';
import { type Failed, isDefinite } from '../call/outcome.js';
import type { StepResult } from '../runs/run.js';

/** Why a pipeline stopped. */
export interface Stop {
  failed: Failed;
  /** Whether running the pipeline again could only end the same way. */
  isFinal: boolean;
}

/** A run's record holds one for each step that failed. */
const MAX_MESSAGE_LENGTH = 1000;

/** What a caller can act on just as if it had called the step itself. */
const PASSED_ON: string[] = [
  'FORBIDDEN',
  'RATE_LIMITED',
  'CONNECTION_REQUIRED',
] satisfies MeshErrorCode[];

/** Turns a step's failure into the pipeline's, with the pipeline's error codes and verdict. */
export function stopAt(id: string, step: Failed, { skill }: ValidCall): Stop {
  const { code, message, retryable, retry_after_ms } = step.error;
  const told = `The step ${id} failed with ${code}: ${message}`;
  const base = { ok: false, ran: 'no', remedy: 'fallback', diagnosis: told } as const;

  const { errors } = skill.contract;
  const declared = Object.hasOwn(errors, code) ? errors[code] : undefined;
  if (declared && !declared.retryable) {
    const error = { ...declared, code, message };
    return { failed: { ...base, error, remedy: 'none', verdict: 'answered' }, isFinal: true };
  }
  if (declared) {
    const error = { ...declared, code, message, retry_after_ms };
    return { failed: { ...base, error, verdict: 'faulty' }, isFinal: false };
  }

  const fate = fateOf(step.error);
  if (fate === 'answered' || code === 'INVALID_INPUT') {
    // The caller's input may explain it, so it trips no breaker. A canary still shows in its rate.
    const error = meshError('SKILL_FAILED', told);
    return { failed: { ...base, error, verdict: 'rejected' }, isFinal: true };
  }
  if (isMeshErrorCode(code) && PASSED_ON.includes(code)) {
    const { reason, connect_url } = step.error;
    const error = meshError(code, told, { retry_after_ms, reason, connect_url });
    return { failed: { ...base, error, remedy: 'none', verdict: 'excused' }, isFinal: false };
  }
  const substitute = retryable ? 'UNAVAILABLE' : 'SKILL_FAILED';
  const own = isMeshErrorCode(code) && fate === 'failed' ? code : substitute;
  const verdict = step.verdict === 'excused' ? 'excused' : 'faulty';
  const failed = { ...base, error: meshError(own, told, { retry_after_ms }), verdict } as const;
  return { failed, isFinal: step.settled === true };
}

/** A fault in the pipeline itself. */
export function stopFor(code: MeshErrorCode, message: string, diagnosis = message): Stop {
  const error = meshError(code, message);
  const verdict = error.retryable ? 'excused' : 'rejected';
  return {
    failed: { ok: false, error, ran: 'no', remedy: 'fallback', verdict, diagnosis },
    isFinal: !error.retryable,
  };
}

export function stopForSize(id: string): Stop {
  return stopFor('TOO_LARGE', `With the step ${id}, the steps' outputs are over 4 MiB together.`);
}

/** A declared error says that nothing was done, unless it comes with a list of what was. */
export function failedStep(failed: Failed, isWrite: boolean): StepResult {
  const { code, message, not_undone } = failed.error;
  const hasEffect = not_undone ? not_undone.length > 0 : failed.ran !== 'no' && !isDefinite(failed);
  const wrote = isWrite && hasEffect ? 'partly' : undefined;
  return { state: 'failed', error: { code, message: shorten(message, MAX_MESSAGE_LENGTH) }, wrote };
}

/** Once a write may have run, the error must say which did, and whether the rest can follow. */
export function afterWrites(
  { failed, isFinal }: Stop,
  written: string[],
  canResume: boolean,
): Failed {
  const done = written.length > 0 ? ` These steps have taken effect: ${written.join(', ')}.` : '';
  const cause = `${failed.error.message}${done}`;
  if (isFinal) {
    return { ...failed, ran: 'yes', error: { ...failed.error, message: cause, retryable: false } };
  }
  const cure = canResume
    ? 'Send the same call with the same Idempotency-Key to go on: no write will be repeated.'
    : 'It had no Idempotency-Key, so calling it again would repeat its writes. Check them first.';
  const error = meshError('OUTCOME_UNKNOWN', `The pipeline is unfinished. ${cause} ${cure}`);
  return { ...failed, ran: 'maybe', error };
}
