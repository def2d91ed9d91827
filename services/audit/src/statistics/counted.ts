import { type AuditRecord, type CallRecord, type Fate, fateOf } from '#protocol';

// What counts, and as what. The counts are made with these functions and searched with them, so a
// count and its filter cannot disagree.

export interface CountedReply {
  fate: Fate | 'degraded';
  /** For a degraded call, the error that the fallback stood in for. */
  outcome: string;
}

/** A late record belongs to a call that is already counted, and a shadow call has no caller. */
export const COUNTED_KINDS: readonly AuditRecord['kind'][] = ['reply', 'step'];

/** The attempts of such a record count, whether or not its reply does. */
export function isCountedKind(record: AuditRecord): record is CallRecord {
  return COUNTED_KINDS.includes(record.kind);
}

/**
 * A call without a version was stopped before one was chosen. If it had no key or named no skill,
 * it counts for no skill.
 */
export function countsForSkill({ version, caller, outcome }: CallRecord): boolean {
  return Boolean(version) || (Boolean(caller) && outcome !== 'SKILL_NOT_FOUND');
}

export function countedReplyOf(record: CallRecord): CountedReply | undefined {
  // A repeat says nothing new about its skill, and a job is counted by its own record.
  if (!countsForSkill(record) || (record.repeat_of ?? record.job_id) !== undefined)
    return undefined;
  const { version, outcome = '', error, fallback } = record;
  if (fallback && !error) return { fate: 'degraded', outcome: fallback.reason };
  // That early, what is too large is the caller's input and not the skill's output.
  return { fate: !version && outcome === 'TOO_LARGE' ? 'refused' : fateOf(error), outcome };
}
