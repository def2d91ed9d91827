import type { Contract } from '#contract';
import { type ErrorReason, type KeyInfo, type Role, SkillbusError } from '#protocol';

type Guarded = Pick<Contract, 'domain' | 'permissions' | 'internal'>;

const EVERY_DOMAIN = ['*'];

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

/** The domains of a publisher or an approver say where it has that role, and limit no calls. */
export function callableDomains(key: Pick<KeyInfo, 'roles' | 'domains' | 'calls_in'>): string[] {
  if (key.calls_in) return key.calls_in;
  const isLimited = key.domains.length > 0 && key.roles.every((role) => role === 'agent');
  return isLimited ? key.domains : EVERY_DOMAIN;
}

function mayCallIn(key: KeyInfo, domain: string): boolean {
  return isAdmin(key) || hasDomain(callableDomains(key), domain);
}

function hasDomain(domains: string[], domain: string): boolean {
  return domains.includes(domain) || domains.includes('*');
}

export function requirePermissionsFor(skill: Guarded & { name: string }, key: KeyInfo): void {
  if (mayCall(key, skill)) return;
  const permissions = missingPermissions(key, skill);
  const [cause, reason]: [string, ErrorReason] = mayCallIn(key, skill.domain)
    ? [
        `it lacks the permission ${permissions.join(' and ')}`,
        { kind: 'missing_permission', permissions },
      ]
    : [
        `it is limited to the skills of ${callableDomains(key).join(', ')}`,
        { kind: 'outside_domains' },
      ];
  throw SkillbusError.of(
    'FORBIDDEN',
    `This key may not call ${skill.name}: ${cause}. Only an operator can change that.`,
    { reason },
  );
}

function missingPermissions(key: KeyInfo, skill: Guarded): string[] {
  if (isAdmin(key)) return [];
  return skill.permissions.filter(
    (needed) => !key.permissions.some((held) => grants(held, needed)),
  );
}

export function mayCall(key: KeyInfo, skill: Guarded): boolean {
  return mayCallIn(key, skill.domain) && missingPermissions(key, skill).length === 0;
}

export function maySee(key: KeyInfo, skill: Guarded): boolean {
  return (!skill.internal && mayCall(key, skill)) || mayPublishTo(key, skill.domain);
}

function grants(held: string, needed: string): boolean {
  if (held === '*' || held === needed) return true;
  return held.endsWith(':*') && needed.startsWith(held.slice(0, -1));
}
