import { type Generated, type Kysely, sql } from 'kysely';
import type { ErasureState, Fate, Verdict } from '#protocol';
import type { StoredRecord } from '../sealing/stored-record.js';

/** The number of migrations that this release has. */
export const DATABASE_FORMAT = 7;

/** Where a record is. Searches run from the newest to the oldest, by time and then by position. */
export interface RecordRef {
  at: number;
  position: number;
}

/** About the size of the whole record. */
export const BODY_BYTES = sql<number>`octet_length(body) + coalesce(octet_length(sealed), 0)`.as(
  'bytes',
);

export type Connection = Kysely<Tables>;

export interface Tables {
  audit_head: HeadRow;
  audit_records: RecordRow;
  audit_chunks: { start: number; content: Uint8Array };
  audit_segments: SegmentRow;
  audit_postings: { segment: number; bucket: number; content: Uint8Array };
  audit_unreadable: UnreadableRow;
  audit_archives: ArchiveRow;
  audit_keys: KeyRow;
  audit_erasures: ErasureRow;
  audit_holds: Wrapped;
  skill_health: HealthRow;
  notice_outbox: OutboxRow;
  noted_counts: { position: number; tally: string };
  attempt_counts: TimedCountRow & { verdict: Verdict; outcome: string };
  reply_counts: TimedCountRow & { fate: Fate | 'degraded'; outcome: string };
  caller_counts: CountRow & { caller_id: string; caller_name: string };
}

/** The columns that each table of counts has besides those of a `CountRow`. */
export const COUNTED_BY = {
  attempt_counts: ['verdict', 'outcome'],
  reply_counts: ['fate', 'outcome'],
  caller_counts: ['caller_id', 'caller_name'],
} as const;

export function isTimed(table: string): table is 'attempt_counts' | 'reply_counts' {
  return table !== 'caller_counts';
}

/** How many alike events a version had in one slot of time. */
export interface CountRow {
  skill: string;
  /** The slot's length, in milliseconds. */
  span: number;
  /** Its start, in epoch milliseconds. */
  slot: number;
  version: string;
  count: number;
}

export interface TimedCountRow extends CountRow {
  /** Each `latencyBucket` and its count, all joined by commas. A row for each would be slow to sum. */
  buckets: string;
}

/** The one row that every writer locks first. */
export interface HeadRow {
  /** How many migrations have run. */
  format: number;
  /** The highest position given out. */
  position: number;
  /** The last position that release 0.1.0 gave out, or 0 once nothing is left of its clear text. */
  clear_through: Generated<number>;
}

/** The two ids are each a `searchKey`. */
export interface RecordRow extends StoredRecord {
  /** Rises in the order of commits. It may have gaps. */
  position: number;
  /** Epoch milliseconds. */
  at: number;
  request_id: string;
  id: string;
  /** 1 if release 0.1.0 first stored it, so that followers have seen it at another position. */
  migrated: Generated<number>;
}

/** A value that is encrypted with the mesh's key. Both columns are null once it is destroyed. */
export interface Wrapped {
  id: string;
  wrapped: string | null;
  /** The id of that key. */
  wrapped_by: string | null;
}

/** It wraps a `KeyContent`. */
export interface KeyRow extends Wrapped {
  /** Keyed hashes. Both are empty once the key is destroyed and its records' terms are removed. */
  user_hash: Generated<string>;
  person_hash: Generated<string>;
  /** When the request of its first record began. */
  began: number;
  /** Its file in the archive. */
  file: Generated<'none' | 'stale' | 'current'>;
  /** The erasure that destroyed it, until its records' terms are removed. */
  erasure_id: Generated<string | null>;
}

/** While it is `stopping` it wraps the user's `UserSelector`. */
export interface ErasureRow extends Wrapped {
  state: ErasureState;
  /** An `ErasureMark`. The time is null while it is `stopping`. */
  hashes: string;
  through: number | null;
  /** The other fields of an `Erasure`, as JSON. */
  report: string;
}

/** A complete run of positions, whose terms are in `audit_postings`. */
export interface SegmentRow {
  /** Its first position. */
  segment: number;
  first_at: number;
  last_at: number;
  times: Uint8Array;
}

export interface UnreadableRow {
  /** Of the batch's bytes. */
  hash: string;
  reason: string;
  /** Sealed, in base64. Release 0.1.0 wrote a JSON string with one character for each byte. */
  content: string;
  /** Null if release 0.1.0 stored it. */
  key_id: string | null;
}

/** One file of the archive. At most one is `planned`, and its records are still in the index. */
export interface ArchiveRow {
  name: string;
  /** A `migrated` file is one of release 0.1.0, whose records were read back into the index. */
  state: 'planned' | 'stored' | 'migrated';
  first_at: number;
  /** The time and position of its last record. */
  last_at: number;
  last_position: number;
  /** The highest position when it was planned. An old record that is indexed later is not in it. */
  head_position: number;
}

export interface HealthRow {
  skill: string;
  /** A `Health`, as JSON. */
  state: string;
}

/** Notices that were decided in a transaction and are not yet on their stream. */
export interface OutboxRow {
  position: number;
  /** A `Notice`, as JSON. */
  notice: string;
}
