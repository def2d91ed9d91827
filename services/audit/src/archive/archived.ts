import { validate as isUuid, version as uuidVersion } from 'uuid';
import { SkillbusError } from '#protocol';
import type { Connection } from '../database/schema.js';
import { DAY, MINUTE } from '../statistics/slots.js';

/** How far a call's records can lie from its start: clocks differ, and a write can report late. */
const BEFORE_MS = MINUTE;
const AFTER_MS = DAY;

/** The time of the newest record that has left the index. */
export async function archivedThrough(database: Connection): Promise<number | undefined> {
  const newest = await storedFiles(database).orderBy('last_at', 'desc').executeTakeFirst();
  return newest?.last_at;
}

/**
 * Throws if this request's records may be in the archive, where `NOT_FOUND` would deny a real
 * call. Ask after the index was searched, as they can leave it at any moment.
 */
export async function refuseIfArchived(database: Connection, requestId: string): Promise<void> {
  const at = timeOf(requestId);
  if (at === undefined) return;
  const file = await storedFiles(database)
    .where('last_at', '>=', at - BEFORE_MS)
    .where('first_at', '<=', at + AFTER_MS)
    .executeTakeFirst();
  if (!file) return;
  throw SkillbusError.of(
    'UNAVAILABLE',
    `The records of ${new Date(at).toISOString().slice(0, 10)} have moved to the archive, so the ` +
      'audit trail cannot say whether that call was made or how it ended. An operator can look there.',
    { retryable: false },
  );
}

function storedFiles(database: Connection) {
  return database
    .selectFrom('audit_archives')
    .select('last_at')
    .where('state', '=', 'stored')
    .limit(1);
}

/** A request id is a version 7 UUID, which begins with the time in milliseconds. */
function timeOf(requestId: string): number | undefined {
  if (!isUuid(requestId) || uuidVersion(requestId) !== 7) return undefined;
  return parseInt(requestId.replace('-', '').slice(0, 12), 16);
}
