import { type Kysely, sql } from 'kysely';
import type { Fate, Verdict } from '#protocol';

/** The number of migrations that this release has. */
export const DATABASE_FORMAT = 6;

/** Where a record is. Searches run from the newest to the oldest, by time and then by position. */
export interface RecordRef {
  at: number;
  position: number;
}

export const BODY_BYTES = sql<number>`octet_length(body)`.as('bytes');

export type Connection = Kysely<Tables>;

export interface Tables {
  audit_head: HeadRow;
  audit_records: RecordRow;
  audit_chunks: { start: number; content: Uint8Array };
  audit_segments: SegmentRow;
  audit_postings: { segment: number; bucket: number; content: Uint8Array };
  audit_unreadable: UnreadableRow;
  audit_archives: ArchiveRow;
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
}

/** The two ids are each a `searchKey`. */
export interface RecordRow {
  /** Rises in the order of commits. It may have gaps. */
  position: number;
  /** Epoch milliseconds. */
  at: number;
  request_id: string;
  id: string;
  /** The whole record, as JSON. */
  body: string;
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
  /** A JSON string with one character for each byte. */
  content: string;
}

/** One file of the archive. At most one is `planned`, and its records are still in the index. */
export interface ArchiveRow {
  name: string;
  state: 'planned' | 'stored';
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
