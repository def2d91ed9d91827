import { type AuditRecord, type EndUser, selects, type UserSelector } from '#protocol';
import { timeOfRequest } from '../database/request-time.js';
import type { Connection } from '../database/schema.js';

/** All that the mesh remembers of who was erased. */
export interface ErasureMark {
  /** The user's keyed hashes. */
  hashes: UserSelector;
  /** Epoch milliseconds. */
  through: number;
}

/** The erasures that could cover something that began at this time or later. Usually none. */
export async function marksSince(database: Connection, began: number): Promise<ErasureMark[]> {
  const rows = await database
    .selectFrom('audit_erasures')
    .select(['hashes', 'through'])
    .where('through', '>=', began)
    .execute();
  return rows.map(({ hashes, through }) => ({
    hashes: JSON.parse(hashes) as UserSelector,
    through: through ?? 0,
  }));
}

export function isErased(marks: ErasureMark[], hashed: EndUser, began: number): boolean {
  return marks.some(({ hashes, through }) => began <= through && selects(hashes, hashed));
}

/** When a record's request began. The last records of a write or a job can come long after. */
export function beginningOf(record: AuditRecord, at = Date.parse(record.at)): number {
  return Math.min(at, timeOfRequest(record.request_id) ?? at);
}
