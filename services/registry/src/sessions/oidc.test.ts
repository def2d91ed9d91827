import { expect, it } from 'vitest';
import { mayApproveIn, mayCall, mayPublishTo } from '#mesh-state';
import type { KeyInfo } from '#protocol';
import { RegistryConfig } from '../registry.config.js';
import { callerOf, groupsIn } from './claims.js';
import { parseGroups, rightsOf } from './groups.js';
import { oidcSettingsOf } from './oidc-settings.js';

const PERSON = { iss: 'https://login.example.test', sub: '7' };

it.each([
  [['orders', 'finance'], { publishes: ['orders'], approves: ['billing'] }],
  [['orders', 'on-call'], { publishes: ['orders'], approves: ['orders', 'billing'] }],
  [['finance', 'constructor'], { publishes: [], approves: ['billing'] }],
])('the groups %j add up to no more than each gives', (memberships, expected) => {
  const groups = parseGroups(
    JSON.stringify({
      orders: { roles: ['publisher'], domains: ['orders'] },
      finance: { roles: ['approver'], domains: ['billing'] },
      'on-call': { roles: ['approver'] },
    }),
  );
  const key = rightsOf(memberships, groups) as KeyInfo;
  const where = (may: typeof mayPublishTo) => ['orders', 'billing'].filter((d) => may(key, d));
  expect({ publishes: where(mayPublishTo), approves: where(mayApproveIn) }).toEqual(expected);
});

it.each([
  [['clerks'], ['orders']],
  [['clerks', 'finance'], ['orders']],
  [
    ['clerks', 'staff'],
    ['orders', 'billing'],
  ],
  [
    ['clerks', 'authors'],
    ['orders', 'billing'],
  ],
])('a member of %j calls the skills of %j', (memberships, expected) => {
  const groups = parseGroups(
    JSON.stringify({
      clerks: { roles: ['agent'], domains: ['orders'] },
      staff: { roles: ['agent'] },
      authors: { roles: ['publisher'], domains: ['orders'] },
      finance: { roles: ['approver'], domains: ['billing'] },
    }),
  );
  const key = rightsOf(memberships, groups) as KeyInfo;
  const callable = ['orders', 'billing'].filter((domain) =>
    mayCall(key, { domain, permissions: [] }),
  );
  expect(callable).toEqual(expected);
});

it.each([
  [{ oidcIssuer: 'http://login.example.test' }, 'SKILLBUS_OIDC_ISSUER'],
  [{ oidcClientId: undefined }, 'SKILLBUS_OIDC_CLIENT_ID'],
  [{ publicUrl: undefined }, 'SKILLBUS_PUBLIC_URL'],
  [{ oidcGroups: 'admins=admin' }, 'must be JSON'],
  [{ oidcGroups: '{"a": {}}' }, 'needs a list of roles'],
  [{ oidcGroups: '{"a": {"roles": ["owner"]}}' }, 'group a is not valid'],
  [{ oidcGroups: '{"a": {"roles": ["approver"], "domain": ["x"]}}' }, 'domain is none of'],
  [{ oidcGroups: '{"a": {"roles": ["publisher"]}}' }, 'needs domains'],
])('refuses to start with %j', (wrong, message) => {
  const config = Object.assign(
    new RegistryConfig({ SKILLBUS_ADMIN_KEY: 'sb_admin_0123456789abcdef' }),
    {
      oidcIssuer: PERSON.iss,
      oidcClientId: 'skillbus',
      publicUrl: 'https://skills.example.test',
      oidcGroups: '{"a": {"roles": ["admin"]}}',
    },
  );
  expect(oidcSettingsOf(config)).toBeDefined();
  expect(() => oidcSettingsOf(Object.assign(config, wrong))).toThrow(message);
});

it.each(['https://example.test/skills', 'http://example.test'])(
  'refuses %s as the public address',
  (url) => {
    const env = { SKILLBUS_ADMIN_KEY: 'sb_admin_0123456789abcdef', SKILLBUS_PUBLIC_URL: url };
    expect(() => new RegistryConfig(env)).toThrow('no path');
  },
);

it.each([
  ['groups', { groups: ['a', 1] }, ['a']],
  ['groups', { groups: 'a' }, ['a']],
  ['https://example.test/groups', { 'https://example.test/groups': ['a'] }, ['a']],
  ['realm_access.roles', { realm_access: { roles: ['a'] } }, ['a']],
  ['realm_access.roles', {}, undefined],
])('reads the claim %s of %j', (claim, claims, groups) => {
  expect(groupsIn({ ...PERSON, ...claims }, claim)).toEqual(groups);
});

it.each([
  [{ email: 'a@example.test', preferred_username: 'b' }, 'a@example.test'],
  [{ email: 'a@example.test', email_verified: false }, '7'],
  [{ preferred_username: 'mesh:rollout\n' }, 'mesh_rollout_'],
])('names a person with %j', (claims, name) => {
  expect(callerOf({ ...PERSON, ...claims })).toEqual({ id: callerOf(PERSON).id, name });
});
