import { compileRedactor } from '#contract';
import type { Json } from '#json';
import {
  extendCall,
  forwardedKeyOf,
  isWrite,
  newNestedCall,
  type ValidCall,
} from '../call/call.js';
import { collectSensitiveOutput, maskedError, maskedFallback } from '../call/masked.js';
import type { Outcome } from '../call/outcome.js';
import type { PlannedStep } from './plan.js';

const redactAll = compileRedactor({ sensitive: true });

/** A step's key is the pipeline's key and the step's id, so that a resumed run finds its outcome. */
export async function callStep(
  pipeline: ValidCall,
  { id, skill, version }: PlannedStep,
  input: Json,
  deadline: number,
): Promise<{ outcome: Outcome; isWrite: boolean }> {
  const { approval, replayOf, claim, headers } = pipeline;
  const call = newNestedCall({ call: pipeline, role: 'step', step: id }, skill, input);
  const idempotencyKey = claim && `${headers.idempotencyKey ?? ''}.${id}`;
  const forwardedKey = `${forwardedKeyOf(pipeline)}.${id}`;
  call.headers = { ...call.headers, version, idempotencyKey };
  // It is not the step's fault if the pipeline has little time left.
  extendCall(call, { approval, replayOf, forwardedKey, deadline, callerSetDeadline: true });
  const outcome = await pipeline.runNested(call);

  // The pipeline quotes these messages, and its caller must not see what is sensitive in a step.
  const masked = { ...outcome, fallback: maskedFallback(call, outcome) };
  if (!masked.ok) masked.error = maskedError(call, masked);
  else if (collectSensitiveOutput(call, masked) === undefined)
    call.mask.add(redactAll(masked.output.value).hidden);
  return { outcome: masked, isWrite: isWrite(call) };
}
