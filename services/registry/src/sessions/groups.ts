import { isJsonObject, type Json, parseJson } from '#json';
import { callableDomains } from '#mesh-state';
import type { KeyInfo, ParsedRequest, Role, SignIn } from '#protocol';
import { checkFields, RIGHTS } from '#protocol/operations';
import { ConfigError } from '#service-kit';

export type Rights = Pick<
  KeyInfo,
  'roles' | 'permissions' | 'domains' | 'calls_in' | 'approves_in'
>;

type GroupRights = Pick<ParsedRequest<'keys.create'>, keyof typeof RIGHTS>;

export type Groups = ReadonlyMap<string, GroupRights>;

const EXAMPLE = '{"orders-team": {"roles": ["publisher"], "domains": ["orders"]}}';

/** Reads `SKILLBUS_OIDC_GROUPS`. Throws a `ConfigError` that names the group at fault. */
export function parseGroups(text: string): Groups {
  const parsed = parseJson(Buffer.from(text));
  const entries = parsed.ok && isJsonObject(parsed.value) ? Object.entries(parsed.value) : [];
  if (entries.length === 0) {
    throw new ConfigError(
      `SKILLBUS_OIDC_GROUPS must be JSON that says what each group may do, such as ${EXAMPLE}.`,
    );
  }
  return new Map(entries.map(([group, given]) => [group, readGroup(group, given)]));
}

function readGroup(group: string, given: Json): GroupRights {
  const refuse = (fault: string): ConfigError =>
    new ConfigError(`In SKILLBUS_OIDC_GROUPS, the group ${group} is not valid: ${fault}.`);
  if (!isJsonObject(given) || !('roles' in given)) throw refuse('it needs a list of roles');

  // A misspelt `domains` would let an approver approve everywhere.
  const unknown = Object.keys(given).find((field) => !Object.hasOwn(RIGHTS, field));
  if (unknown) throw refuse(`${unknown} is none of roles, domains and permissions`);
  // A request may write an unset field as null. Here that would silently widen the group's rights.
  const unset = Object.keys(given).find((field) => given[field] === null);
  if (unset) throw refuse(`${unset} must be a list`);
  const checked = checkFields(RIGHTS, given);
  if (!checked.ok) throw refuse(checked.violations.map(({ message }) => message).join('; '));
  const rights = checked.value;
  if (rights.roles.includes('publisher') && rights.domains.length === 0) {
    throw refuse('a publisher needs domains, or * for all');
  }
  return rights;
}

/** Each role keeps the domains of the groups that gave it: to approve in one is not to publish there. */
export function rightsOf(memberships: string[], groups: Groups): Rights | undefined {
  const held = memberships.flatMap((group) => groups.get(group) ?? []);
  if (held.length === 0) return undefined;

  const domainsAs = (role: Role): string[] =>
    distinct(
      held
        .filter(({ roles }) => roles.includes(role))
        .flatMap(({ domains }) => (domains.length > 0 ? domains : ['*'])),
    );
  const callers = held.filter(
    ({ roles }) => roles.includes('agent') || roles.includes('publisher'),
  );
  const roles = distinct(held.flatMap((group) => group.roles));
  return {
    roles,
    permissions: distinct(held.flatMap((group) => group.permissions)),
    domains: domainsAs('publisher'),
    calls_in: callers.length > 0 ? distinct(callers.flatMap(callableDomains)) : undefined,
    approves_in: roles.includes('approver') ? domainsAs('approver') : undefined,
  };
}

export type CallRights = Pick<SignIn, 'permissions' | 'calls_in'>;

/** What a person's MCP client may do. Even an admin's has only the permissions that are listed. */
export function callRightsOf(memberships: string[], groups: Groups): CallRights | undefined {
  const rights = rightsOf(memberships, groups);
  const calls_in = rights?.roles.includes('admin') ? ['*'] : rights?.calls_in;
  return rights && calls_in && { permissions: rights.permissions, calls_in };
}

function distinct<Item>(items: Item[]): Item[] {
  return [...new Set(items)];
}
