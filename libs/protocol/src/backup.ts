import type { KeyInfo } from './keys.js';
import { MEBIBYTE } from './limits.js';

/** In the order of a restore: each kind comes after the kinds that it refers to or is guarded by. */
export const BACKUP_KINDS = [
  'file',
  'version',
  'domain',
  'release',
  'connection',
  'account',
  'rule',
  'review',
  'key',
] as const;

export type BackupKind = (typeof BACKUP_KINDS)[number];

/** A page ends at either limit. One entry may be larger, and still fits in a broker's message. */
export const BACKUP_PAGE = { entries: 200, bytes: 2 * MEBIBYTE };

export interface BackupEntry {
  kind: BackupKind;
  /** A file's SHA-256, `<name>.<version>`, the name of a domain, a skill, a connection or a rule, or the id of a review, a key or an account. */
  id: string;
  /** A file in base64, and an account sealed. Any other as it is stored: JSON text that starts with its format. */
  content: string;
}

/**
 * Entries come in the order in which they last changed. One that changes during a backup comes
 * again and replaces the earlier, so the pages add up to the registry at one instant.
 */
export interface BackupPage {
  at: string;
  /** Empty content means that the entry was removed. A file is never removed, and may be empty. */
  entries: BackupEntry[];
  next?: string;
}

export type KeyEnding = Pick<KeyInfo, 'revoked_at' | 'expires_at' | 'replaced_by'>;

export interface RestoreEntry extends BackupEntry {
  /** For a key that is known to have been revoked or rotated since the backup. */
  ending?: KeyEnding;
}

/**
 * - `kept`: the mesh's entry stays, because a restore never undoes a revocation, a retirement or a `disable`.
 * - `conflict`: the two differ, and nothing was written.
 */
export type RestoreOutcome = 'created' | 'unchanged' | 'replaced' | 'revoked' | 'kept' | 'conflict';

export interface RestoreResult extends Pick<BackupEntry, 'kind' | 'id'> {
  outcome: RestoreOutcome;
  /** Why all or part of it was kept, or what the conflict is. */
  reason?: string;
  /** Set on a conflict that `overwrite` would settle. */
  overwritable?: true;
  /** The caller's name, for a key that works again because of this restore. */
  activates?: string;
}

export function fitsInPage(page: { entries: number; bytes: number }): boolean {
  if (page.entries <= 1) return true;
  return page.entries <= BACKUP_PAGE.entries && page.bytes <= BACKUP_PAGE.bytes;
}

export function sizeOfEntry(entry: BackupEntry): number {
  return new TextEncoder().encode(JSON.stringify(entry)).length;
}
