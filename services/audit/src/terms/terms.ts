import type { AuditFilter, AuditRecord, CallRecord } from '#protocol';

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
  record: Searched,
  visit: (field: Field, value: string | undefined) => void,
): void {
  const { outcome } = record;
  visit('kind', record.kind);
  visit('skill', record.skill);
  visit('version', record.version);
  visit('caller', record.caller?.id);
  visit('caller', record.caller?.name);
  visit('user', record.user);
  visit('conversation', record.conversation);
  visit('outcome', outcome);
  visit('outcome', outcome === undefined || outcome === 'ok' ? undefined : 'error');
  visit('input_hash', record.input_hash);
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
