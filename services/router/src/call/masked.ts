import { traitsOf } from '#contract';
import type { Json } from '#json';
import { type Mask, WITHHELD } from '#masking';
import type { ApprovalRequest, Attempt, Degradation, ErrorBody } from '#protocol';
import type { Skill } from '../skills/skill.js';
import type { AnyCall } from './call.js';
import type { Answer, Failed, Outcome } from './outcome.js';

// The one place where a router masks. Each function gives a part of a call as it may be stored.
// The values of `sensitive` fields collect in the request's mask, which then finds them elsewhere.

export type MaskedCall = Pick<AnyCall, 'mask' | 'skill'>;

/** With these codes, the message of an HTTP or MCP skill may quote its upstream. */
const MAY_QUOTE_UPSTREAM = new Set(['SKILL_FAILED', 'UNAVAILABLE', 'OUTCOME_UNKNOWN']);

export function maskedInput(mask: Mask, skill: Skill, input: Json): Json {
  const { value, hidden } = skill.redactInput(input);
  mask.add(hidden);
  return mask.json(value);
}

/** Undefined if it is no longer known which of its values are sensitive. */
export function maskedOutput(call: MaskedCall, answer: Answer): Json | undefined {
  const output = collectSensitiveOutput(call, answer);
  return output === undefined ? undefined : call.mask.json(output);
}

/** Adds the output's sensitive values to the mask, and gives the output without those fields. */
export function collectSensitiveOutput(
  { mask, skill }: MaskedCall,
  answer: Answer,
): Json | undefined {
  if (hasUnknownSources(answer, skill)) return undefined;
  mask.add(answer.sensitiveValues ?? []);
  let output = answer.output.value;
  for (const each of [skill, answer.servedBy]) {
    if (!each) continue;
    const { value, hidden } = each.redactOutput(output);
    mask.add(hidden);
    output = value;
  }
  return output;
}

/** A write's claim does not say which values a pipeline's steps or a fallback skill had marked. */
function hasUnknownSources(answer: Answer, skill?: Skill): boolean {
  const { repeats, fallback, sensitiveValues } = answer;
  const isRemembered = repeats !== undefined || fallback?.kind === 'cache';
  const isComposed = (!!skill && traitsOf(skill.contract).composite) || fallback?.kind === 'skill';
  return isRemembered && isComposed && !sensitiveValues;
}

export function maskedError(call: MaskedCall, failed: Failed): ErrorBody {
  const { mask } = call;
  const skill = failed.servedBy ?? call.skill;
  const { error, verdict, settled } = failed;
  const isFromSkill = verdict !== undefined || settled === true;
  // A fallback skill's own record has its message, as far as its own contract allows.
  const isFromFallback = failed.fallback?.kind === 'skill';
  const hidesDetails = isFromFallback || (isFromSkill && skill?.sensitiveOutput !== undefined);
  const message = isFromSkill ? maskableMessage(skill, error) : error.message;
  return {
    ...error,
    job: undefined,
    approval: maskedApproval(error.approval),
    second_run: maskedApproval(error.second_run),
    message: isFromFallback ? WITHHELD : mask.text(message),
    details: (hidesDetails ? undefined : error.details)?.map((detail) => ({
      ...detail,
      path: mask.text(detail.path),
      message: mask.text(detail.message),
    })),
  };
}

function maskedApproval(approval: ApprovalRequest | undefined): ApprovalRequest | undefined {
  if (!approval) return undefined;
  const { redacted_summary, ...rest } = approval;
  return { ...rest, summary: redacted_summary ?? approval.summary };
}

export function maskedFallback(call: MaskedCall, { fallback }: Outcome): Degradation | undefined {
  if (!fallback) return undefined;
  const cause = { code: fallback.reason, message: fallback.message };
  return { ...fallback, message: call.mask.text(maskableMessage(call.skill, cause)) };
}

/** A skill that failed may quote sensitive output which it never returned, so no mask knows it. */
function maskableMessage(
  skill: Skill | undefined,
  { code, message }: Pick<ErrorBody, 'code' | 'message'>,
): string {
  if (skill?.sensitiveOutput === undefined) return message;
  const { errors } = skill.contract;
  const { composite, hasUpstream } = traitsOf(skill.contract);
  // A pipeline quotes only messages that are already masked.
  if (composite) return message;
  if (Object.hasOwn(errors, code)) return errors[code]?.message ?? WITHHELD;
  return hasUpstream && MAY_QUOTE_UPSTREAM.has(code) ? WITHHELD : message;
}

/** The executor masked the values that it knew. More may have been found since. */
export function maskedAttempts(mask: Mask, attempts: Attempt[]): Attempt[] {
  if (mask.values.size === 0) return attempts;
  return attempts.map((attempt) => ({
    ...attempt,
    diagnosis: attempt.diagnosis && mask.text(attempt.diagnosis),
    logs: attempt.logs?.map((line) => ({ ...line, message: mask.text(line.message) })),
  }));
}
