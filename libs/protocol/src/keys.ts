export const ROLES = ['agent', 'publisher', 'approver', 'admin'] as const;

export type Role = (typeof ROLES)[number];

/** Who acted. The id outlasts any one key, so stored outcomes and receipts stay theirs. */
export interface Caller {
  id: string;
  name: string;
}

/** All that is known about a key, except its secret. */
export interface KeyInfo {
  id: string;
  caller: Caller;
  roles: Role[];
  /** `order:read`, a family such as `order:*`, or `*`. */
  permissions: string[];
  /** The domains that a publisher may publish to; `*` is all of them. */
  domains: string[];
  unattended: boolean;
  created_at: string;
  revoked_at?: string;
}

export interface CreateKeyRequest {
  name: string;
  /** `agent` when left out. */
  roles?: Role[];
  permissions?: string[];
  domains?: string[];
  unattended?: boolean;
}

export interface CreatedKey extends KeyInfo {
  /** Shown this once; only its hash is stored. */
  key: string;
}

const KEY_FORMAT = /^sb_([A-Za-z0-9]{1,32})_([A-Za-z0-9_-]{16,128})$/;

/** The id in `sb_<id>_<secret>`, or undefined when the text is not a key. */
export function keyIdOf(key: string): string | undefined {
  return KEY_FORMAT.exec(key)?.[1];
}

export function inboxPrefixOf(keyId: string): string {
  return `_INBOX_${keyId}`;
}
