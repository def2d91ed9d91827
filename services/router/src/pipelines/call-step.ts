import { randomUUID } from 'node:crypto';
import { compileRedactor, type SkillCall } from '#contract';
import {
  extendCall,
  forwardedKeyOf,
  isWrite,
  newNestedCall,
  type ParsedCall,
  type ValidCall,
} from '../call/call.js';
import {
  collectSensitiveOutput,
  type MaskedCall,
  maskedError,
  maskedFallback,
} from '../call/masked.js';
import type { Outcome } from '../call/outcome.js';

const redactAll = compileRedactor({ sensitive: true });

export interface StepCall extends SkillCall {
  id: string;
  /** A later generation has a claim of its own. Its skill is still given the same key. */
  generation?: number;
}

export interface StepEnd {
  outcome: Outcome;
  isWrite: boolean;
}

/** A step's key is its parent's key and the step's id, so that a resumed run finds its outcome. */
export function newStepCall(parent: ValidCall, step: StepCall, deadline: number): ParsedCall {
  const { id, skill, version, input, generation } = step;
  const { approval, replayOf, claim, headers, run } = parent;
  const call = newNestedCall({ call: parent, role: 'step', step: id }, skill, input);
  const idempotencyKey = run?.isJob()
    ? `${run.record.id}.${id}.${generation ?? 0}`
    : claim && `${headers.idempotencyKey ?? ''}.${id}`;
  call.headers = { ...call.headers, version, idempotencyKey };
  return extendCall(call, {
    approval,
    replayOf,
    forwardedKey: `${forwardedKeyOf(parent)}.${id}`,
    // Each try has its parent's request id, and must not take an earlier try's claim for its own.
    claimant: idempotencyKey && randomUUID(),
    deadline,
    // It is not the step's fault if its parent has little time left.
    callerSetDeadline: true,
  });
}

export async function callStep(call: ParsedCall): Promise<StepEnd> {
  const outcome = await call.runNested(call);
  return { outcome: maskStepOutcome(call, outcome), isWrite: isWrite(call) };
}

/** A pipeline quotes these messages, and its caller must not see what is sensitive in a step. */
export function maskStepOutcome(call: MaskedCall, outcome: Outcome): Outcome {
  const masked = { ...outcome, fallback: maskedFallback(call, outcome) };
  if (!masked.ok) masked.error = maskedError(call, masked);
  else if (!call.skill || collectSensitiveOutput(call, masked) === undefined)
    call.mask.add(redactAll(masked.output.value).hidden);
  return masked;
}
