import { type Claims, personIdOf } from '#mesh-state';
import type { Caller } from '#protocol';

const MAX_NAME_LENGTH = 128;

export function callerOf(claims: Claims): Caller {
  const email = claims.email_verified === false ? undefined : claims.email;
  const given = [email, claims.preferred_username].find(isText) ?? claims.sub;
  // Only the mesh's own parts have a colon in their name.
  return {
    id: personIdOf(claims),
    name: given.replace(/[\p{C}:]/gu, '_').slice(0, MAX_NAME_LENGTH),
  };
}

/** The claim is a name, which may be a URL, or else a path such as `realm_access.roles`. */
export function groupsIn(claims: Claims, claim: string): string[] | undefined {
  const value = claims[claim] ?? claim.split('.').reduce<unknown>(fieldOf, claims);
  return value === undefined ? undefined : [value].flat().filter(isText);
}

function fieldOf(value: unknown, name: string): unknown {
  return (value as Record<string, unknown> | null | undefined)?.[name];
}

function isText(value: unknown): value is string {
  return typeof value === 'string' && value !== '';
}
