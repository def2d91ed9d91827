import {
  type AuditFilter,
  type AuditRecord,
  type CallRecord,
  isErrorOutcome,
  userOf,
} from '#protocol';

/** A term is a field and its value. The numbers are stored, as part of each term's hash. */
const FIELDS = {
  kind: 1,
  skill: 2,
  version: 3,
  caller: 4,
  user: 5,
  conversation: 6,
  outcome: 7,
  input_hash: 8,
} as const;

type Field = keyof typeof FIELDS;
type Searched = Pick<AuditRecord, 'kind'> & Partial<Omit<CallRecord, 'kind'>>;

export const MOST_TERMS = 10;

/** A record must have one of these values in the field. */
export interface Match {
  field: Field;
  values: string[];
}

/** Visits all that a filter can find a record by, besides its time and its request id. */
export function forEachTerm(
  record: AuditRecord,
  visit: (field: Field, value: string | undefined) => void,
): void {
  const { skill, version, conversation, outcome, input_hash }: Searched = record;
  visit('kind', record.kind);
  visit('skill', skill);
  visit('version', version);
  visit('caller', record.caller?.id);
  visit('caller', record.caller?.name);
  visit('user', userOf(record));
  visit('conversation', conversation);
  visit('outcome', outcome);
  visit('outcome', isErrorOutcome(outcome) ? 'error' : undefined);
  visit('input_hash', input_hash);
}

export function matchesOf(filter: AuditFilter): Match[] {
  const wanted = { ...filter, kind: filter.kinds, input_hash: filter.input_hash?.toLowerCase() };
  return (Object.keys(FIELDS) as Field[]).flatMap((field) => {
    const values = wanted[field];
    return values === undefined ? [] : { field, values: [values].flat() };
  });
}

export function satisfies(record: AuditRecord, { field, values }: Match): boolean {
  let found = false;
  forEachTerm(record, (each, value) => {
    found ||= each === field && value !== undefined && values.includes(value);
  });
  return found;
}

/** FNV-1a, and never 0. Two terms may share a hash, so what it finds is checked with `satisfies`. */
export function hashOf(field: Field, value: string): number {
  let hash = Math.imul(0x811c9dc5 ^ FIELDS[field], 0x01000193);
  for (let index = 0; index < value.length; index++) {
    hash = Math.imul(hash ^ value.charCodeAt(index), 0x01000193);
  }
  return hash || 1;
}
