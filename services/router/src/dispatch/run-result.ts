import { type MeshErrorCode, traitsOf } from '#contract';
import { MAX_JSON_DEPTH, mayBeRounded, parseJson } from '#json';
import {
  meshError,
  outputTooLarge,
  type RunFailure,
  type RunFailureReason,
  type RunOutcome,
  type RunResult,
  type Verdict,
} from '#protocol';
import { asSentence } from '../call/messages.js';
import { asFailedWrite, type Failed, type Outcome } from '../call/outcome.js';
import { Payload } from '../payload.js';
import type { Skill } from '../skills/skill.js';

/** What each way of failing means for the caller, for the next attempt and for the skill's health. */
const FAILURES: Record<RunFailureReason, [MeshErrorCode, Failed['remedy'], Verdict]> = {
  overloaded: ['OVERLOADED', 'fallback', 'excused'],
  expired: ['TIMEOUT', 'retry', 'excused'],
  unsafe_input: ['INVALID_INPUT', 'none', 'excused'],
  cannot_start: ['SKILL_FAILED', 'fallback', 'faulty'],
  threw: ['SKILL_FAILED', 'retry', 'faulty'],
  crashed: ['SKILL_FAILED', 'retry', 'faulty'],
  timed_out: ['TIMEOUT', 'retry', 'faulty'],
  cancelled: ['CALL_CANCELLED', 'none', 'excused'],
  handed_on: ['UNAVAILABLE', 'retry', 'excused'],
  output_too_large: ['TOO_LARGE', 'fallback', 'faulty'],
  output_not_json: ['INVALID_OUTPUT', 'fallback', 'faulty'],
  upstream_refused: ['UNAVAILABLE', 'retry', 'faulty'],
  upstream_timed_out: ['TIMEOUT', 'retry', 'faulty'],
  upstream_lost: ['UNAVAILABLE', 'retry', 'faulty'],
  upstream_busy: ['UNAVAILABLE', 'retry', 'faulty'],
  upstream_rejected: ['SKILL_FAILED', 'fallback', 'rejected'],
  token_rejected: ['SKILL_FAILED', 'fallback', 'rejected'],
  upstream_bad_status: ['SKILL_FAILED', 'retry', 'faulty'],
  upstream_bad_body: ['INVALID_OUTPUT', 'retry', 'faulty'],
};

const SKILL_NOT_ENTERED = new Set<RunFailureReason>(['overloaded', 'expired', 'cannot_start']);

/** Turns what an executor reports into an outcome. The output's schema is checked afterwards. */
export function readRunResult(result: RunResult, skill: Skill, maxOutputBytes: number): Outcome {
  const outcome = readResult(result, skill, maxOutputBytes);
  outcome.logs = result.logs;
  if (result.status !== 'failed') outcome.personal = result.personal;
  return outcome;
}

function readResult(result: RunOutcome, skill: Skill, maxOutputBytes: number): Outcome {
  switch (result.status) {
    case 'ok':
      return readOutput(result.output_json, skill, maxOutputBytes);
    case 'declared':
      return declaredError(result, skill);
    case 'failed':
      return failure(result, skill);
  }
}

export function failure(failed: Omit<RunFailure, 'status'>, { contract }: Skill): Failed {
  const { ran, message, path, diagnosis = message, retry_after_ms } = failed;
  const [code, remedy, verdict] = FAILURES[failed.reason];
  const details = path === undefined ? undefined : [{ path, message }];
  const error = meshError(code, message, { details, retry_after_ms });
  const outcome: Failed = { ok: false, error, ran, remedy, verdict, diagnosis };
  if (failed.collateral) outcome.verdict = 'excused';
  if (failed.reason === 'token_rejected' && ran === 'no') outcome.isTokenRejected = true;
  if (SKILL_NOT_ENTERED.has(failed.reason)) outcome.unserved = true;
  return contract.effect === 'write' ? asFailedWrite(outcome) : outcome;
}

function readOutput(json: string, skill: Skill, maxBytes: number): Outcome {
  const refuse = (reason: RunFailureReason, fault: string, path?: string): Failed =>
    failure({ reason, ran: 'yes', message: `The skill's output ${fault}.`, path }, skill);

  const bytes = Buffer.byteLength(json);
  if (bytes > maxBytes) return failure(outputTooLarge(bytes, maxBytes), skill);
  const parsed = parseJson(json, (number) => {
    // An MCP server's long integers come as strings. What is still a number has been through a double.
    const { mayRoundNumbers } = traitsOf(skill.contract);
    if (mayRoundNumbers && mayBeRounded(Number(number.literal))) return 'refuse';
    return skill.outputNumbers().readOutput(number);
  });
  if (parsed.ok) {
    return { ok: true, output: new Payload(parsed.value, parsed.compact), source: 'live' };
  }
  switch (parsed.fault) {
    case 'malformed':
      return refuse('output_not_json', 'is not JSON');
    case 'too_deep':
      return refuse('output_too_large', `nests more than ${MAX_JSON_DEPTH} levels deep`);
    case 'inexact': {
      const fault =
        'has a number that would be rounded. The skill must return it as a string, or its contract must allow one there. ' +
        'In output_schema, give the field "type: [integer, string], format: bigint" or "type: [number, string]" ' +
        'to keep every digit, or "format: double" to round a fraction';
      return refuse('output_not_json', fault, parsed.numbers[0]?.path);
    }
  }
}

function declaredError(result: RunOutcome & { status: 'declared' }, skill: Skill): Failed {
  const { code, message, retry_after_ms } = result;
  const { errors } = skill.contract;
  const declared = Object.hasOwn(errors, code) ? errors[code] : undefined;
  if (!declared) {
    const diagnosis = `The executor reported ${code}, which the contract does not declare.`;
    return failure({ reason: 'threw', ran: 'yes', message: 'The skill failed.', diagnosis }, skill);
  }

  // A handler's message replaces the contract's, whereas an API's reason is added to it.
  const isReason = message !== undefined && traitsOf(skill.contract).appendsErrorMessage;
  const text = isReason ? `${asSentence(declared.message)} ${message}` : message;
  const error = { ...declared, code, message: text ?? declared.message, retry_after_ms };
  // By declaring an error retryable, a contract says that nothing took effect.
  return declared.retryable
    ? { ok: false, error, ran: 'no', remedy: 'retry', verdict: 'faulty' }
    : { ok: false, error, ran: 'yes', remedy: 'none', verdict: 'answered' };
}
