import type { Contract } from '#contract';
import type { KeyInfo, Role } from '#protocol';

type Guarded = Pick<Contract, 'domain' | 'permissions'>;

export function isAdmin(key: KeyInfo): boolean {
  return key.roles.includes('admin');
}

export function hasAnyRole(key: KeyInfo, roles: readonly Role[]): boolean {
  return key.roles.some((role) => role === 'admin' || roles.includes(role));
}

export function mayPublishTo(key: KeyInfo, domain: string): boolean {
  if (isAdmin(key)) return true;
  return key.roles.includes('publisher') && key.domains.some((own) => [domain, '*'].includes(own));
}

/** The permissions that the skill asks for and the key lacks. */
export function missingPermissions(key: KeyInfo, skill: Guarded): string[] {
  if (isAdmin(key)) return [];
  return skill.permissions.filter(
    (needed) => !key.permissions.some((held) => grants(held, needed)),
  );
}

export function maySee(key: KeyInfo, skill: Guarded): boolean {
  return missingPermissions(key, skill).length === 0 || mayPublishTo(key, skill.domain);
}

function grants(held: string, needed: string): boolean {
  if (held === '*' || held === needed) return true;
  return held.endsWith(':*') && needed.startsWith(held.slice(0, -1));
}
