import type { Kysely } from 'kysely';
import type { Fate, Verdict } from '#protocol';

export type Connection = Kysely<Tables>;

export interface Tables {
  audit_head: HeadRow;
  audit_records: RecordRow;
  audit_unreadable: UnreadableRow;
  audit_archives: ArchiveRow;
  skill_health: HealthRow;
  notice_outbox: OutboxRow;
  attempt_counts: CountRow & { verdict: Verdict; outcome: string; bucket: number };
  reply_counts: CountRow & { fate: Fate | 'degraded'; outcome: string; bucket: number };
  caller_counts: CountRow & { caller_id: string; caller_name: string };
}

/** How many alike events a version had in one slot of time. A `bucket` is a `latencyBucket`. */
export interface CountRow {
  skill: string;
  /** The slot's length, in milliseconds. */
  span: number;
  /** Its start, in epoch milliseconds. */
  slot: number;
  version: string;
  count: number;
}

/** The one row that every writer locks first. */
export interface HeadRow {
  /** How many migrations have run. */
  format: number;
  /** The highest position given out. */
  position: number;
}

/** The text columns before `body` are for searching only, and hold a `searchKey`. */
export interface RecordRow {
  /** Rises in the order of commits. It may have gaps. */
  position: number;
  id: string;
  /** Epoch milliseconds. */
  at: number;
  kind: string;
  request_id: string;
  skill: string | null;
  version: string | null;
  caller_id: string | null;
  caller_name: string | null;
  end_user: string | null;
  conversation: string | null;
  outcome: 'ok' | 'error' | null;
  error_code: string | null;
  input_hash: string | null;
  bytes: number;
  /** The whole record, as JSON. */
  body: string;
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
  /** The place of its last record. */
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
