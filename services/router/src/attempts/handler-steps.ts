import type { SkillCall } from '#contract';
import { type Json, MAX_JSON_DEPTH, parseJson } from '#json';
import type { ErrorBody, EventAnswer, Reply } from '#protocol';
import { stepDepthOf, type ValidCall } from '../call/call.js';
import { type Failed, refusal } from '../call/outcome.js';
import type { HandlerRequest } from '../call/followed-attempt.js';
import { Payload } from '../payload.js';

/** Handlers may call each other in a circle, which no check of their contracts would see. */
const MAX_DEPTH = 4;
const MAX_STEPS = 5000;

export type Invocation = Extract<HandlerRequest, { kind: 'invoke' }>;
export type InvocationAnswer = Omit<EventAnswer, 'id'>;

export interface HandlerStep extends SkillCall {
  /** The same for the same call, so that a handler which runs again finds its earlier steps. */
  name: string;
}

/** The step that a `ctx.invoke` asks for, unless its handler may not make it. */
export function readInvocation(
  call: ValidCall,
  { skill, input_json }: Invocation,
  limits: { stepsSoFar: number; maxPayloadBytes: number },
): HandlerStep | Failed {
  if (!call.skill.contract.dependencies.includes(skill)) {
    const cure = 'Add it to the dependencies in its contract.';
    return refusal('FORBIDDEN', `${call.name} may not call ${skill}. ${cure}`);
  }
  if (stepDepthOf(call) >= MAX_DEPTH) {
    return refusal('FORBIDDEN', `Skills call each other ${MAX_DEPTH} deep at most.`);
  }
  if (limits.stepsSoFar >= MAX_STEPS) {
    return refusal('TOO_LARGE', `One call can make ${MAX_STEPS} calls with ctx.invoke at most.`);
  }
  const parsed =
    Buffer.byteLength(input_json) <= limits.maxPayloadBytes &&
    parseJson(input_json, () => 'string');
  if (!parsed || !parsed.ok) {
    const rule = `at most ${limits.maxPayloadBytes} bytes and ${MAX_JSON_DEPTH} levels`;
    return refusal('TOO_LARGE', `The input for ${skill} must be JSON of ${rule}.`);
  }
  const name = `${skill}.${new Payload(parsed.value).hash.slice(0, 12)}`;
  return { name, skill, input: parsed.value };
}

export function answerWith(
  { requestId: request_id, mask }: ValidCall,
  result: { output: Json } | { error: ErrorBody },
): InvocationAnswer {
  const meta = { request_id };
  const reply: Reply =
    'error' in result ? { ok: false, ...result, meta } : { ok: true, ...result, meta };
  return { reply_json: JSON.stringify(reply), sensitive_values: [...mask.values] };
}
