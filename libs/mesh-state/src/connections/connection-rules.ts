import { SkillbusError } from '#protocol';
import type { SkillVersion, StoredConnection } from '../catalog/entries.js';

type Version = Pick<SkillVersion, 'contract' | 'from_folder' | 'by_admin'>;

/** The context in which a connection's client secret is sealed. It may go to this address only. */
export function secretContextOf({
  name,
  token_url,
}: Pick<StoredConnection, 'name' | 'token_url'>): string {
  return `client secret ${name} ${token_url}`;
}

export function requirePublicUrl(publicUrl: string | undefined): string {
  if (publicUrl !== undefined) return publicUrl;
  throw SkillbusError.of(
    'UNAVAILABLE',
    'Connections need the address at which people reach the gateway. An operator must give it to ' +
      'the routers and the registry as SKILLBUS_PUBLIC_URL.',
    { retryable: false },
  );
}

/**
 * Why a version may not use the connection that it names. A skill acts with all that a user has
 * granted, so naming a connection must not be enough to get it.
 */
export function whyCannotUse(
  connection: StoredConnection | undefined,
  { contract, from_folder, by_admin }: Version,
): string | undefined {
  const { connection: name = '', domain } = contract;
  if (!connection) {
    return `The mesh has no connection named ${name}. An admin can add it with "skillbus connections add".`;
  }
  const { domains } = connection;
  if (domains.includes('*') || domains.includes(domain)) return undefined;
  if (domains.length === 0 && (from_folder || by_admin)) return undefined;
  return `The connection ${name} is not open to this skill. An admin can list ${domain} in its --domains.`;
}
