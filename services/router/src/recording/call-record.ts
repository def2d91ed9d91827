import type { NewCallRecord } from '#mesh-state';
import { type AttachmentHash, type CallRecord, MAX_HEADER_LENGTH, traceIdOf } from '#protocol';
import { type AnyCall, isWrite, stepPathOf } from '../call/call.js';
import {
  maskedAttempts,
  type MaskedCall,
  maskedError,
  maskedFallback,
  maskedInput,
  maskedOutput,
} from '../call/masked.js';
import { codeOf, type Outcome } from '../call/outcome.js';
import type { Payload } from '../payload.js';

/** A flood of large calls that are shed must not become a flood for the audit stream. */
const MAX_SHED_INPUT_BYTES = 4096;
const SHED = new Set(['OVERLOADED', 'RATE_LIMITED']);

export function callRecord(
  kind: CallRecord['kind'],
  call: AnyCall,
  outcome?: Outcome,
): NewCallRecord {
  // The input comes first, so that it is recorded alike whatever the output turns out to hold.
  const input = recordedInput(call);
  const isInputKept =
    call.body.length <= MAX_SHED_INPUT_BYTES || !outcome || !SHED.has(codeOf(outcome));
  const record: NewCallRecord = {
    kind,
    request_id: call.requestId,
    caller: call.key?.caller,
    user: call.user?.slice(0, MAX_HEADER_LENGTH),
    person: call.person,
    user_verified: call.person ? true : undefined,
    conversation: call.headers.conversation?.slice(0, MAX_HEADER_LENGTH),
    skill: call.skill?.contract.name ?? call.name.slice(0, MAX_HEADER_LENGTH),
    version: outcome?.repeats?.version ?? (outcome?.servedBy ?? call.skill)?.contract.version,
    effect: call.skill?.contract.effect,
    idempotency_key: isWrite(call) ? call.headers.idempotencyKey : undefined,
    approval_id: call.approval?.id,
    step: stepPathOf(call),
    replay_of: call.replayOf?.request_id,
    trace_id: traceIdOf(call.headers.traceparent),
    input_bytes: call.body.length,
    input_hash: input?.hash,
    input_redacted: input && input.hash !== call.sent?.hash ? true : undefined,
    attachments: call.attachments && unmasked(call.attachments, call),
    attempts: call.attempts,
    duration_ms: Date.now() - call.receivedAt,
    payloads: { input: isInputKept ? input?.json : undefined },
  };
  if (outcome) addOutcome(record, call, outcome);
  record.attempts = maskedAttempts(call.mask, call.attempts);
  return record;
}

export function addOutcome(record: NewCallRecord, call: MaskedCall, outcome: Outcome): void {
  record.outcome = codeOf(outcome);
  if (outcome.ok) {
    const output = maskedOutput(call, outcome);
    if (output !== undefined) record.payloads.output = outcome.output.with(output).json;
    record.source = outcome.source;
    if (outcome.attachments) {
      record.attachments = [...(record.attachments ?? []), ...unmasked(outcome.attachments, call)];
    }
  } else {
    // Whoever has a claimed user's link can connect an account in their name.
    record.error = { ...maskedError(call, outcome), connect_url: undefined };
  }
  record.fallback = maskedFallback(call, outcome);
  record.job_id = outcome.jobId;
  record.repeat_of = outcome.repeats?.request_id;
}

/** A hash would confirm a guess at the content of a `sensitive` file. */
function unmasked(hashes: AttachmentHash[], { mask }: MaskedCall): AttachmentHash[] {
  return hashes.filter(({ attachment_id }) => !mask.values.has(attachment_id));
}

/** Without a contract nobody knows which fields are sensitive, so nothing is kept. */
function recordedInput({ skill, sent, mask }: AnyCall): Payload | undefined {
  return skill && sent?.with(maskedInput(mask, skill, sent.value));
}
