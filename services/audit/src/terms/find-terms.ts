import type { Connection, RecordRef } from '../database/schema.js';
import { Chunk, CHUNK_POSITIONS } from './chunk.js';
import { bucketOf, offsetsWith, SEGMENT_POSITIONS, segmentOf } from './postings.js';
import { hashOf, type Match } from './terms.js';

const SEGMENTS_PER_QUERY = 16;
/** Up to this many times are quicker to read from their records than with all of the segment's. */
const FEW = 32;

/** Where to look. Each range includes its ends. */
export interface Scope {
  times: [number, number];
  positions: [number, number];
}

export interface Candidates {
  refs: RecordRef[];
  /** No candidate that is still to come is later than this time. */
  restUpTo: number;
}

/**
 * All records in scope that may satisfy the matches, a segment at a time and the
 * latest first. Some can be false, lie a little outside the scope or be archived since.
 */
export async function* candidatesFor(
  database: Connection,
  matches: Match[],
  scope: Scope,
): AsyncGenerator<Candidates> {
  const wanted = matches.map(({ field, values }) => values.map((value) => hashOf(field, value)));
  // Chunks first: if they are sealed meanwhile they are seen twice, and not missed.
  const chunks = await openChunks(database, scope);
  const open = new Set(chunks.map(({ start }) => segmentOf(start)));
  const segments = (await segmentsIn(database, scope)).filter(({ segment }) => !open.has(segment));
  const lastAt = (index: number): number => segments[index]?.last_at ?? -Infinity;
  yield { refs: chunks.flatMap((chunk) => refsIn(chunk, wanted)), restUpTo: lastAt(0) };

  for (let first = 0; first < segments.length; first += SEGMENTS_PER_QUERY) {
    const some = segments.slice(first, first + SEGMENTS_PER_QUERY).map(({ segment }) => segment);
    const postings = await postingsOf(database, some, wanted.flat());
    for (const [index, segment] of some.entries()) {
      const offsets = offsetsWith(wanted, (bucket) => postings(segment, bucket));
      const refs = await refsAt(database, segment, offsets);
      yield { refs, restUpTo: lastAt(first + index + 1) };
    }
  }
}

async function openChunks(database: Connection, { positions }: Scope): Promise<Chunk[]> {
  const rows = await database
    .selectFrom('audit_chunks')
    .selectAll()
    .where('start', '>', positions[0] - CHUNK_POSITIONS)
    .where('start', '<=', positions[1])
    .execute();
  return rows.map(({ start, content }) => new Chunk(start, content));
}

function segmentsIn(
  database: Connection,
  { times, positions }: Scope,
): Promise<{ segment: number; last_at: number }[]> {
  return database
    .selectFrom('audit_segments')
    .select(['segment', 'last_at'])
    .where('segment', '>', positions[0] - SEGMENT_POSITIONS)
    .where('segment', '<=', positions[1])
    .where('last_at', '>=', times[0])
    .where('first_at', '<=', times[1])
    .orderBy('last_at', 'desc')
    .execute();
}

function refsIn(chunk: Chunk, wanted: number[][]): RecordRef[] {
  const refs: RecordRef[] = [];
  chunk.times.forEach((at, slot) => {
    const isMatch = wanted.every((hashes) => chunk.hasAny(slot, hashes));
    if (isMatch) refs.push({ at, position: chunk.start + slot });
  });
  return refs;
}

async function postingsOf(
  database: Connection,
  segments: number[],
  hashes: number[],
): Promise<(segment: number, bucket: number) => Int32Array> {
  const rows = await database
    .selectFrom('audit_postings')
    .selectAll()
    .where('segment', 'in', segments)
    .where('bucket', 'in', hashes.map(bucketOf))
    .execute();
  return (segment, bucket) => {
    const row = rows.find((each) => each.segment === segment && each.bucket === bucket);
    return new Int32Array(aligned(row?.content));
  };
}

async function refsAt(
  database: Connection,
  segment: number,
  offsets: number[],
): Promise<RecordRef[]> {
  if (offsets.length === 0) return [];
  if (offsets.length <= FEW) {
    const positions = offsets.map((offset) => segment + offset);
    return database
      .selectFrom('audit_records')
      .select(['at', 'position'])
      .where('position', 'in', positions)
      .execute();
  }
  const row = await database
    .selectFrom('audit_segments')
    .select('times')
    .where('segment', '=', segment)
    .executeTakeFirst();
  if (!row) return [];
  const times = new Float64Array(aligned(row.times));
  return offsets.map((offset) => ({ at: times[offset] ?? 0, position: segment + offset }));
}

/** A driver's bytes may start anywhere in a shared buffer, and wider numbers cannot. */
function aligned(bytes: Uint8Array | undefined): ArrayBuffer {
  return new Uint8Array(bytes ?? []).buffer;
}
