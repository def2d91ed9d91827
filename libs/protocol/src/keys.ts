export const ROLES = ['agent', 'publisher', 'approver', 'admin'] as const;

export type Role = (typeof ROLES)[number];

/** Who acted. The id survives key rotation, so stored outcomes and receipts stay theirs. */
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
  /**
   * Where it publishes or approves. If its only role is `agent`, where it calls instead.
   * `*` is every domain.
   */
  domains: string[];
  /** Where it calls. It replaces `domains` for a person whose roles come from different groups. */
  calls_in?: string[];
  /** Where it approves. It replaces `domains` in the same case. */
  approves_in?: string[];
  /** No person watches it, so its writes ask no user for confirmation. */
  unattended: boolean;
  /** It calls skills only with a `User-Token`, and may claim no user. */
  requires_user_token?: true;
  created_at: string;
  expires_at?: string;
  revoked_at?: string;
  /** The id of the key that it was rotated to. */
  replaced_by?: string;
  /** How the person signed in, if this is a session's short-lived key. */
  session?: 'key' | 'oidc' | 'mcp';
  /** The verified end user of an MCP client's sign-in. */
  user?: string;
}

export type KeyState = 'active' | 'expired' | 'revoked';

export function stateOfKey({ revoked_at, expires_at }: KeyInfo): KeyState {
  if (revoked_at) return 'revoked';
  return expires_at && Date.parse(expires_at) <= Date.now() ? 'expired' : 'active';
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
