import { sql } from 'kysely';

/**
 * Columns whose values come in no order. In a plain index each new record would change a page of
 * its own, anywhere in a growing file. Their indexes start with the segment, a run of positions,
 * so that writes stay within a few megabytes; a search looks into each segment.
 */
export const SCATTERED_COLUMNS = ['end_user', 'input_hash', 'conversation'];

/** It is part of those indexes, so it cannot change. */
const SIZE = sql.lit(32_768);

export const SEGMENT = sql`(position / ${SIZE})`;

export const SEGMENT_OF_FOUND = sql`(found.position / ${SIZE})`;

export const ALL_SEGMENTS = sql`(
  with recursive segments (segment) as (
    select ${SEGMENT} from audit_head
    union all
    select segment - 1 from segments where segment > 0
  )
  select segment from segments
)`;
