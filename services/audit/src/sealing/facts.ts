import { isPersonId } from '#mesh-state';
import {
  type AdminRecord,
  type AuditRecord,
  type CallRecord,
  type Caller,
  type EndUser,
  type SearchRecord,
  userOf,
} from '#protocol';

/** Stands for every end user who is their own caller. No key's id or name can have a colon. */
export const SIGNED_IN: Caller = { id: 'people:signed-in', name: 'people:signed-in' };

const ERASED_MESSAGE = 'The message was erased with its end user.';

/** The end user whose key seals a record. */
export function ownerOf(record: AuditRecord): EndUser {
  const user = userOf(record);
  if (user === undefined || record.kind === 'search') return { user };
  const person = record.kind === 'admin' ? record.details.person : record.person;
  return { user, person: typeof person === 'string' ? person : undefined };
}

/** The caller as it may be stored in the clear and counted. */
export function publicCallerOf(record: AuditRecord): Caller | undefined {
  const { caller } = record;
  if (!caller?.id || !isPersonId(caller.id) || userOf(record) === undefined) return caller;
  return isOperatorsDecision(record) ? caller : SIGNED_IN;
}

/** An operator answers for a decision, also after the user whom it was about is erased. */
function isOperatorsDecision(record: AuditRecord): boolean {
  if (record.kind !== 'admin') return false;
  return record.details.approver === 'operator' || record.action === 'jobs.settle';
}

/**
 * The JSON of what stays readable, and outlasts an erasure. Fields are picked by name, so that a
 * new one is sealed until somebody decides otherwise.
 */
export function factsOf(record: AuditRecord): string {
  if (record.kind === 'search') return JSON.stringify(factsOfSearch(record));
  return JSON.stringify(record.kind === 'admin' ? factsOfAct(record) : factsOfCall(record));
}

function factsOfSearch(record: SearchRecord): object {
  const { id, at, request_id, kind, decision, options } = record;
  return { id, at, request_id, kind, caller: publicCallerOf(record), decision, options };
}

function factsOfAct(record: AdminRecord): object {
  const { id, at, request_id, kind, action, skill, version } = record;
  return { id, at, request_id, kind, caller: publicCallerOf(record), action, skill, version };
}

function factsOfCall(record: CallRecord): object {
  const { error, fallback } = record;
  return {
    id: record.id,
    at: record.at,
    request_id: record.request_id,
    kind: record.kind,
    caller: publicCallerOf(record),
    skill: record.skill,
    version: record.version,
    effect: record.effect,
    user_verified: record.user_verified,
    approval_id: record.approval_id,
    input_bytes: record.input_bytes,
    outcome: record.outcome,
    error: error && { code: error.code, retryable: error.retryable },
    source: record.source,
    fallback: fallback && {
      kind: fallback.kind,
      skill: fallback.skill,
      step: fallback.step,
      reason: fallback.reason,
    },
    repeat_of: record.repeat_of,
    job_id: record.job_id,
    step: record.step,
    replay_of: record.replay_of,
    attempts: record.attempts.map(({ version, outcome, verdict, duration_ms }) => ({
      version,
      outcome,
      verdict,
      duration_ms,
    })),
    duration_ms: record.duration_ms,
  };
}

/** What readers get of an erased record: its facts, with the fields that every record must have. */
export function erasedRecord(facts: string): AuditRecord {
  const record: AuditRecord = { ...(JSON.parse(facts) as AuditRecord), erased: true };
  if (record.kind === 'admin') return { ...record, details: {} };
  if (record.kind === 'search') return { ...record, query: '' };
  if (record.error) record.error.message = ERASED_MESSAGE;
  if (record.fallback) record.fallback.message = ERASED_MESSAGE;
  return record;
}
