import type { Contract } from '#contract';
import { type KeyInfo, type Role, SkillbusError } from '#protocol';

type Guarded = Pick<Contract, 'domain' | 'permissions'>;

export function isAdmin(key: KeyInfo): boolean {
  return key.roles.includes('admin');
}

export function hasAnyRole(key: KeyInfo, roles: readonly Role[]): boolean {
  return key.roles.some((role) => role === 'admin' || roles.includes(role));
}

export function mayPublishTo(key: KeyInfo, domain: string): boolean {
  return isAdmin(key) || (key.roles.includes('publisher') && hasDomain(key.domains, domain));
}

/** An approver that names no domains approves in all of them. */
export function mayApproveIn(key: KeyInfo, domain: string): boolean {
  if (isAdmin(key)) return true;
  const domains = key.approves_in ?? key.domains;
  return key.roles.includes('approver') && (domains.length === 0 || hasDomain(domains, domain));
}

function hasDomain(domains: string[], domain: string): boolean {
  return domains.includes(domain) || domains.includes('*');
}

export function requirePermissionsFor(skill: Guarded & { name: string }, key: KeyInfo): void {
  const missing = missingPermissions(key, skill);
  if (missing.length === 0) return;
  throw SkillbusError.of(
    'FORBIDDEN',
    `This key may not call ${skill.name}: it lacks the permission ${missing.join(' and ')}. ` +
      'Only an operator can grant that.',
  );
}

function missingPermissions(key: KeyInfo, skill: Guarded): string[] {
  if (isAdmin(key)) return [];
  return skill.permissions.filter(
    (needed) => !key.permissions.some((held) => grants(held, needed)),
  );
}

export function mayCall(key: KeyInfo, skill: Guarded): boolean {
  return missingPermissions(key, skill).length === 0;
}

export function maySee(key: KeyInfo, skill: Guarded): boolean {
  return mayCall(key, skill) || mayPublishTo(key, skill.domain);
}

function grants(held: string, needed: string): boolean {
  if (held === '*' || held === needed) return true;
  return held.endsWith(':*') && needed.startsWith(held.slice(0, -1));
}
