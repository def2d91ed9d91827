import { type AuditFilter, type AuditRecord, MEBIBYTE } from '#protocol';
import type { Connection } from '../database/schema.js';
import { searchKey } from '../database/search-key.js';
import {
  alsoInIndex,
  byIndex,
  byRow,
  type Condition,
  inPeriod,
  type Match,
  matchesOf,
} from './conditions.js';
import type { Place } from './cursors.js';

/** Half of what the broker carries. A larger record has a page to itself. */
const PAGE_BYTES = 4 * MEBIBYTE;
const FOLLOW_RECORDS = 1000;
/** How many positions one look for a follower covers, however few of them match. */
const FOLLOW_SPAN = 20_000;
const SAMPLE = 1000;

type Found = Place & { bytes: number };

export interface Page {
  records: AuditRecord[];
  /** The place of the last record, when more come after it. */
  cutAt?: Place;
}

/** Newest first. */
export async function searchRecords(
  database: Connection,
  filter: AuditFilter,
  limit: number,
  before?: Place,
): Promise<Page> {
  const matches = await matchesOf(database, filter);
  const period = inPeriod(filter, before);
  const leading = await rarest(database, matches, period);
  const conditions = matches.map((match) =>
    match === leading ? byIndex(match) : alsoInIndex(match),
  );
  const found = await newestFirst(database, [...conditions, ...period])
    .select('bytes')
    .limit(limit + 1)
    .execute();
  return loadPage(database, found, limit);
}

/** The next matches above position `after`, in the order of indexing, and how far it looked. */
export async function recordsAfter(
  database: Connection,
  filter: AuditFilter,
  after: number,
  last: number,
): Promise<{ records: AuditRecord[]; reached: number }> {
  const end = Math.min(last, after + FOLLOW_SPAN);
  // The limit changes no result. It makes the database walk these positions and no other index.
  const span = database
    .selectFrom('audit_records')
    .selectAll()
    .where('position', '>', after)
    .where('position', '<=', end)
    .orderBy('position')
    .limit(FOLLOW_SPAN);
  const conditions = [...(await matchesOf(database, filter)).map(byRow), ...inPeriod(filter)];
  const found = await database
    .selectFrom(span.as('span'))
    .select(['at', 'position', 'bytes'])
    .where((row) => row.and(conditions))
    .orderBy('position')
    .limit(FOLLOW_RECORDS + 1)
    .execute();
  const { records, cutAt } = await loadPage(database, found, FOLLOW_RECORDS);
  return { records, reached: cutAt?.position ?? end };
}

/** The records of one request that tell its caller's story, oldest first. */
export async function recordsOfCall(
  database: Connection,
  requestId: string,
): Promise<AuditRecord[]> {
  const rows = await database
    .selectFrom('audit_records')
    .select('body')
    .where('request_id', '=', searchKey(requestId))
    .where(byRow({ column: 'kind', values: ['intent', 'reply', 'late'] }))
    .orderBy('at')
    .orderBy('position')
    .execute();
  return rows.map(({ body }) => JSON.parse(body) as AuditRecord);
}

/**
 * The match whose index is the shortest way to a full page: the one with the oldest thousandth
 * record. SQLite cannot tell a rare value from a common one, and may walk millions of rows.
 */
async function rarest(
  database: Connection,
  matches: Match[],
  period: Condition[],
): Promise<Match | undefined> {
  if (matches.length < 2) return matches[0];
  let best: { match: Match; at: number } | undefined;
  for (const match of matches) {
    const sampled = await newestFirst(database, [byIndex(match), ...period])
      .limit(1)
      .offset(SAMPLE)
      .executeTakeFirst();
    if (!sampled) return match;
    if (!best || sampled.at < best.at) best = { match, at: sampled.at };
  }
  return best?.match;
}

function newestFirst(database: Connection, conditions: Condition[]) {
  return database
    .selectFrom('audit_records as found')
    .select(['at', 'position'])
    .where((row) => row.and(conditions))
    .orderBy('at', 'desc')
    .orderBy('position', 'desc');
}

async function loadPage(database: Connection, found: Found[], limit: number): Promise<Page> {
  let bytes = 0;
  const fitting = found
    .slice(0, limit)
    .filter((one, index) => (bytes += one.bytes) <= PAGE_BYTES || index === 0);
  if (fitting.length === 0) return { records: [] };

  const positions = fitting.map(({ position }) => position);
  const rows = await database
    .selectFrom('audit_records')
    .select(['position', 'body'])
    .where('position', 'in', positions)
    .execute();
  const bodies = new Map(rows.map(({ position, body }) => [position, body]));
  return {
    records: positions
      .flatMap((position) => bodies.get(position) ?? [])
      .map((body) => JSON.parse(body) as AuditRecord),
    cutAt: fitting.length < found.length ? fitting.at(-1) : undefined,
  };
}
