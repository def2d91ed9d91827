import type { StoredKey } from '#mesh-state';
import { keyIdOf, type ParsedRequest, SkillbusError, stateOfKey, type KeyInfo } from '#protocol';
import { sha256 } from '#service-kit';

export type Grant = ParsedRequest<'keys.create'>;

export function toStored(key: string, grant: Grant): StoredKey {
  const { name, roles, permissions, domains, unattended, expires_in_ms } = grant;
  const id = keyIdOf(key) ?? '';
  const now = Date.now();
  return {
    id,
    caller: { id, name },
    roles,
    permissions,
    domains,
    unattended,
    requires_user_token: grant.requires_user_token ? true : undefined,
    created_at: new Date(now).toISOString(),
    expires_at: expires_in_ms ? new Date(now + expires_in_ms).toISOString() : undefined,
    hash: sha256(key),
  };
}

/** Of sessions, only the active ones from OpenID Connect are listed. */
export function isListed(key: StoredKey): boolean {
  return !key.session || (key.session === 'oidc' && stateOfKey(key) === 'active');
}

/** It is the same caller, whose receipts, idempotency keys and approvals therefore carry over. */
export function successorOf(old: StoredKey, key: string, lifeMs = lifeOf(old)): StoredKey {
  const grant = { ...old, name: old.caller.name, expires_in_ms: lifeMs };
  return { ...toStored(key, grant), caller: old.caller };
}

/** Rotation never lengthens a key's life. Throws if this one cannot be rotated. */
export function replaced(old: StoredKey, successorId: string, graceMs: number): StoredKey {
  if (old.revoked_at) {
    throw SkillbusError.of('CONFLICT', `The key ${old.id} is revoked. Create a new one.`);
  }
  if (old.replaced_by) {
    const cure = `Rotate its successor, ${old.replaced_by}.`;
    throw SkillbusError.of('CONFLICT', `The key ${old.id} has been rotated already. ${cure}`);
  }
  const end = new Date(Date.now() + graceMs).toISOString();
  const expires_at = old.expires_at && old.expires_at < end ? old.expires_at : end;
  return { ...old, expires_at, replaced_by: successorId };
}

/**
 * The keys that a reference means, newest first: one by its id or by the key itself, which is what
 * one has in hand after a leak, or all that a caller has by its name.
 */
export function findKeys<Key extends KeyInfo>(reference: string, keys: Key[]): [Key, ...Key[]] {
  const id = keyIdOf(reference) ?? reference;
  const byId = keys.find((key) => key.id === id);
  if (byId) return [byId];

  const named = keys
    .filter((key) => key.caller.name === reference)
    .sort((a, b) => b.created_at.localeCompare(a.created_at));
  const unrevoked = named.filter((key) => !key.revoked_at);
  if (new Set(unrevoked.map((key) => key.caller.id)).size > 1) {
    const ids = unrevoked.map((key) => key.id).join(', ');
    throw SkillbusError.of('CONFLICT', `Several callers have that name. Give one id of: ${ids}.`);
  }
  const [newest = named[0], ...older] = unrevoked;
  if (newest) return [newest, ...older];
  throw SkillbusError.of('NOT_FOUND', 'No key has that id or name. List the keys to find it.');
}

function lifeOf({ created_at, expires_at }: StoredKey): number | undefined {
  return expires_at ? Date.parse(expires_at) - Date.parse(created_at) : undefined;
}
