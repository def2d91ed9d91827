import type { Skillbus } from '#client';
import {
  type AuditRecord,
  type KeyEnding,
  type KeyInfo,
  type RequestOf,
  SkillbusError,
} from '#protocol';
import { latestRecords } from '../audit/trail.js';
import { CliError } from '../failure.js';
import type { Backup } from './backup-file.js';

export interface KeyHistory {
  /** The revocations and rotations, by key id. */
  endings: Map<string, KeyEnding>;
  /** The ids of the accounts that were disconnected, and the names of the connections that were removed. */
  removed: Set<unknown>;
  /**
   * Whether the trail has the record of this very backup. That shows both that the backup is this
   * environment's, and that the trail reaches back far enough to have every revocation since.
   */
  isComplete: boolean;
}

/** A mesh that lost its broker has forgotten it, but its audit trail is stored elsewhere. */
export async function keyHistorySince(
  client: Skillbus,
  backup: Backup,
  { trustKeys }: { trustKeys?: boolean },
): Promise<KeyHistory> {
  const filter: RequestOf<'audit.query'> = { kinds: ['admin'], since: backup.created_at };
  const { records } = await latestRecords(client, filter, Infinity).catch((error: unknown) => {
    if (!(error instanceof SkillbusError && error.body.retryable)) throw error;
    if (trustKeys) return { records: [] };
    throw new CliError(
      'The audit service cannot say which keys were revoked after this backup, so nothing was ' +
        'restored. Start it, or add --trust-keys to restore the keys as they were.',
    );
  });
  const endings = new Map<string, KeyEnding>();
  for (const [id, ending] of records.flatMap(endingsIn)) {
    endings.set(id, { ...endings.get(id), ...ending });
  }
  return {
    endings,
    removed: new Set(records.flatMap(removalsIn)),
    isComplete: records.some(({ request_id }) => request_id === backup.request_id),
  };
}

function removalsIn(record: AuditRecord): unknown[] {
  if (record.kind !== 'admin') return [];
  if (record.action === 'connections.remove') return [record.details.name];
  return record.action === 'connections.disconnected' ? [record.details.account] : [];
}

function endingsIn(record: AuditRecord): [string, KeyEnding][] {
  if (record.kind !== 'admin') return [];
  const { id = '', expires_at, replaced_by } = record.details as Partial<KeyInfo>;
  if (record.action === 'keys.revoke') return [[id, { revoked_at: record.at }]];
  return record.action === 'keys.rotate' ? [[id, { expires_at, replaced_by }]] : [];
}
