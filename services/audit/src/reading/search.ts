import { sql } from 'kysely';
import type { AuditFilter, AuditRecord } from '#protocol';
import type { Connection, RecordRef } from '../database/schema.js';
import { searchKey } from '../database/search-key.js';
import { candidatesFor, type Scope } from '../terms/find-terms.js';
import type { Match } from '../terms/terms.js';
import { loadPage, type Page } from './load-page.js';
import { recordFilterOf, type RecordTest } from './record-filter.js';

const FOLLOW_RECORDS = 1000;
/** How many positions one look for a follower covers, however few of them match. */
const FOLLOW_SPAN = 20_000;
const PLACES_PER_QUERY = 256;
const END = Number.MAX_SAFE_INTEGER;

/** From the time `since`, up to but without the record `before`. */
interface Bounds {
  since: number;
  before: RecordRef;
}

export interface Search extends AuditFilter {
  /** Which records the asker may see. Default: all. */
  isVisible?: RecordTest;
}

/** Newest first. */
export async function searchRecords(
  database: Connection,
  filter: Search,
  limit: number,
  before?: RecordRef,
): Promise<Page> {
  const { matches, passes } = recordFilterOf(filter, filter.isVisible);
  const refs = newestRefs(database, filter, matches, boundsOf(filter, before));
  return loadPage(database, refs, passes, limit);
}

/** The next matches above position `after`, in the order of indexing, and how far it looked. */
export async function recordsAfter(
  database: Connection,
  filter: Search,
  after: number,
  last: number,
): Promise<{ records: AuditRecord[]; reached: number }> {
  const end = Math.min(last, after + FOLLOW_SPAN);
  if (end === after) return { records: [], reached: end };
  const bounds = boundsOf(filter);
  const { matches, passes } = recordFilterOf(filter, filter.isVisible);
  const refs = (await refsBetween(database, filter, matches, [after + 1, end]))
    .filter((ref) => ref.position > after && ref.position <= end && isWithin(ref, bounds))
    .sort((a, b) => a.position - b.position);
  const { records, cutAt } = await loadPage(database, [refs], passes, FOLLOW_RECORDS);
  return { records, reached: cutAt?.position ?? end };
}

/** The records of one request that tell its caller's story, oldest first. */
export async function recordsOfCall(
  database: Connection,
  requestId: string,
): Promise<AuditRecord[]> {
  const rows = await ofRequest(database, requestId).select('body').execute();
  return rows
    .sort((a, b) => newestFirst(b, a))
    .map(({ body }) => JSON.parse(body) as AuditRecord)
    .filter(({ kind }) => kind === 'intent' || kind === 'reply' || kind === 'late');
}

/** Every record that may match, found by the cheapest query. */
async function* newestRefs(
  database: Connection,
  filter: AuditFilter,
  matches: Match[],
  bounds: Bounds,
): AsyncGenerator<RecordRef[]> {
  if (filter.request_id !== undefined) {
    const refs = await ofRequest(database, filter.request_id).execute();
    yield refs.filter((ref) => isWithin(ref, bounds)).sort(newestFirst);
    return;
  }
  if (matches.length === 0) {
    yield* byTime(database, bounds);
    return;
  }

  // The terms of archived records stay until their whole segment has gone.
  const kept = { ...bounds, since: Math.max(bounds.since, await oldestTime(database)) };
  const scope: Scope = { times: [kept.since, kept.before.at], positions: [0, END] };
  let waiting: RecordRef[] = [];
  for await (const { refs, restUpTo } of candidatesFor(database, matches, scope)) {
    // Segments overlap in time, as records can be indexed late.
    const all = waiting.concat(refs.filter((ref) => isWithin(ref, kept)));
    waiting = all.filter(({ at }) => at <= restUpTo);
    yield all.filter(({ at }) => at > restUpTo).sort(newestFirst);
  }
}

/** Every record that may match in a range of positions, and maybe others, in any order. */
async function refsBetween(
  database: Connection,
  filter: AuditFilter,
  matches: Match[],
  positions: Scope['positions'],
): Promise<RecordRef[]> {
  if (filter.request_id !== undefined) return ofRequest(database, filter.request_id).execute();
  if (matches.length === 0) {
    return allRefs(database)
      .where((row) => row.between('position', ...positions))
      .execute();
  }
  const found: RecordRef[][] = [];
  const scope: Scope = { times: [0, END], positions };
  for await (const { refs } of candidatesFor(database, matches, scope)) found.push(refs);
  return found.flat();
}

async function* byTime(database: Connection, bounds: Bounds): AsyncGenerator<RecordRef[]> {
  let before: RecordRef | undefined = bounds.before;
  while (before) {
    const refs: RecordRef[] = await allRefs(database)
      .where('at', '>=', bounds.since)
      .where(sql<boolean>`(at, position) < (${before.at}, ${before.position})`)
      .orderBy('at', 'desc')
      .orderBy('position', 'desc')
      .limit(PLACES_PER_QUERY)
      .execute();
    yield refs;
    before = refs[PLACES_PER_QUERY - 1];
  }
}

async function oldestTime(database: Connection): Promise<number> {
  const oldest = await allRefs(database).orderBy('at').limit(1).executeTakeFirst();
  return oldest?.at ?? END;
}

function ofRequest(database: Connection, requestId: string) {
  return allRefs(database).where('request_id', '=', searchKey(requestId));
}

function allRefs(database: Connection) {
  return database.selectFrom('audit_records').select(['at', 'position']);
}

function boundsOf({ since, until }: AuditFilter, before?: RecordRef): Bounds {
  const end = { at: until === undefined ? END : Date.parse(until), position: 0 };
  return {
    since: since === undefined ? 0 : Date.parse(since),
    before: before && before.at < end.at ? before : end,
  };
}

function isWithin(ref: RecordRef, { since, before }: Bounds): boolean {
  return ref.at >= since && newestFirst(before, ref) < 0;
}

function newestFirst(a: RecordRef, b: RecordRef): number {
  return b.at - a.at || b.position - a.position;
}
