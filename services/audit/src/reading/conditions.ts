import { type RawBuilder, sql } from 'kysely';
import type { AuditFilter } from '#protocol';
import type { Connection, RecordRow } from '../database/schema.js';
import { searchKey } from '../database/search-key.js';
import {
  ALL_SEGMENTS,
  SCATTERED_COLUMNS,
  SEGMENT,
  SEGMENT_OF_FOUND,
} from '../database/segments.js';
import type { Place } from './cursors.js';

export type Condition = RawBuilder<boolean>;

/** A column that must hold one of some values. Each such column has an index. */
export interface Match {
  column: keyof RecordRow;
  values: string[];
}

export async function matchesOf(database: Connection, filter: AuditFilter): Promise<Match[]> {
  const { caller, outcome, kinds } = filter;
  const wanted: [keyof RecordRow, string | undefined][] = [
    ['request_id', filter.request_id],
    ['input_hash', filter.input_hash?.toLowerCase()],
    ['conversation', filter.conversation],
    ['end_user', filter.user],
    ['skill', filter.skill],
    ['version', filter.version],
    [(await isCallerId(database, caller)) ? 'caller_id' : 'caller_name', caller],
    [outcome === 'ok' || outcome === 'error' ? 'outcome' : 'error_code', outcome],
  ];
  const matches = wanted.flatMap(([column, text]) =>
    text === undefined ? [] : { column, values: [searchKey(text)] },
  );
  return kinds ? [...matches, { column: 'kind', values: [...new Set(kinds)] }] : matches;
}

export function byIndex({ column, values }: Match, segments = ALL_SEGMENTS): Condition {
  const test: Condition = sql`${sql.ref(column)} in (${sql.join(values)})`;
  return SCATTERED_COLUMNS.includes(column) ? sql`${SEGMENT} in ${segments} and ${test}` : test;
}

/** The same test, written as an expression so that the database picks no index for it. */
export function byRow({ column, values }: Match): Condition {
  return sql`(${sql.ref(column)} || '') in (${sql.join(values)})`;
}

/**
 * The same test for the row named `found`, answered from this match's index alone. Rows are wide
 * and slow to visit, and `between` keeps the primary key, which leads to the row, out of the plan.
 */
export function alsoInIndex(match: Match): Condition {
  return sql`exists (
    select 1 from audit_records
    where ${byIndex(match, SEGMENT_OF_FOUND)}
      and at = found.at and position between found.position and found.position
  )`;
}

/** From `since`, up to but without `until`, and older than `before`. */
export function inPeriod({ since, until }: AuditFilter, before?: Place): Condition[] {
  const conditions: Condition[] = [];
  if (since !== undefined) conditions.push(sql`at >= ${Date.parse(since)}`);
  // An index takes one upper bound, so only the tighter is given.
  const end = until === undefined ? undefined : { at: Date.parse(until), position: 0 };
  const bound = before && (!end || before.at < end.at) ? before : end;
  if (bound) conditions.push(sql`(at, position) < (${bound.at}, ${bound.position})`);
  return conditions;
}

async function isCallerId(database: Connection, caller: string | undefined): Promise<boolean> {
  if (caller === undefined) return false;
  const row = await database
    .selectFrom('audit_records')
    .select('position')
    .where('caller_id', '=', searchKey(caller))
    .limit(1)
    .executeTakeFirst();
  return row !== undefined;
}
