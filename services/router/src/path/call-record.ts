import type { NewRecord } from '#events';
import { canonicalJson, type Json } from '#json';
import { type CallRecord, MAX_HEADER_LENGTH, traceIdOf } from '#protocol';
import { sha256 } from '#runtime';
import type { Skill } from '../skills/skill.js';
import { type FinishedCall, isWrite, stepPathOf } from './call.js';
import { withoutEchoes } from './echoes.js';
import { type Answer, codeOf, type Outcome } from './outcome.js';

/** A flood of large calls that are shed must not become a flood for the audit stream. */
const MAX_SHED_INPUT_BYTES = 4096;
const SHED = new Set(['OVERLOADED', 'RATE_LIMITED']);

type InputFields = Pick<CallRecord, 'input' | 'input_hash' | 'input_redacted'>;

export function callRecord(
  kind: CallRecord['kind'],
  call: FinishedCall,
  outcome?: Outcome,
): Extract<NewRecord, { attempts: unknown }> {
  const record: Extract<NewRecord, { attempts: unknown }> = {
    kind,
    request_id: call.requestId,
    caller: call.key?.caller,
    user: call.user,
    conversation: call.headers.conversation?.slice(0, MAX_HEADER_LENGTH),
    skill: call.skill?.contract.name ?? call.name.slice(0, MAX_HEADER_LENGTH),
    version: outcome?.repeats?.version ?? (outcome?.servedBy ?? call.skill)?.contract.version,
    effect: call.skill?.contract.effect,
    idempotency_key: isWrite(call) ? call.headers.idempotencyKey : undefined,
    approval_id: call.approval?.id,
    step: stepPathOf(call),
    replay_of: call.replays?.request_id,
    trace_id: traceIdOf(call.headers.traceparent),
    input_bytes: call.body.length,
    attempts: call.attempts,
    duration_ms: Date.now() - call.receivedAt,
  };
  return Object.assign(record, inputFields(call, outcome), outcome && outcomeFields(call, outcome));
}

export function outcomeFields(call: Partial<FinishedCall>, outcome: Outcome): Partial<CallRecord> {
  return {
    outcome: codeOf(outcome),
    fallback: outcome.fallback,
    repeat_of: outcome.repeats?.request_id,
    error: outcome.ok ? undefined : outcome.error,
    source: outcome.ok ? outcome.source : undefined,
    output: outcome.ok ? maskedOutput(call, outcome) : undefined,
  };
}

function maskedOutput(call: Partial<FinishedCall>, answer: Answer): Json | undefined {
  if (isRememberedPipeline(answer, call.skill)) return undefined;
  let { output } = answer;
  const hidden = [...(call.hidden ?? [])];
  for (const skill of [call.skill, answer.servedBy]) {
    if (!skill) continue;
    output = skill.redactOutput(output).value;
    for (const text of skill.redactInput(call.sent ?? null).hidden) hidden.push(text);
  }
  return withoutEchoes(output, hidden);
}

/** Only the run that made a pipeline's output knew which of its values are sensitive. */
function isRememberedPipeline({ repeats, source, fallback }: Answer, skill?: Skill): boolean {
  const isRemembered = repeats !== undefined || source === 'cache' || fallback?.kind === 'cache';
  return isRemembered && skill?.contract.implementation.kind === 'steps';
}

function inputFields({ skill, sent, body, hidden }: FinishedCall, outcome?: Outcome): InputFields {
  // Without a contract nobody knows which fields are sensitive, so none is kept.
  if (!skill || sent === undefined) return {};
  const value = withoutEchoes(skill.redactInput(sent).value, [...hidden]);
  const wasShed = outcome !== undefined && SHED.has(codeOf(outcome));
  return {
    input: wasShed && body.length > MAX_SHED_INPUT_BYTES ? undefined : value,
    input_hash: sha256(canonicalJson(value)),
    input_redacted:
      value !== sent && canonicalJson(value) !== canonicalJson(sent) ? true : undefined,
  };
}
