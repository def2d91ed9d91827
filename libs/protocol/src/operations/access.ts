import { z } from 'zod';
import type { Guard } from '../guards.js';
import { type CreatedKey, type KeyInfo, ROLES } from '../keys.js';
import type { OidcStart } from '../sessions.js';
import { identifier, integer, list, matching, paging, text } from './fields.js';
import { keyless, operation, output } from './operation.js';

const DAY_MS = 24 * 60 * 60 * 1000;
const LONGEST_LIFE_MS = 3660 * DAY_MS;

const forAdmins = { service: 'registry', roles: ['admin'], repeatable: true } as const;
const forAnyone = { service: 'registry', roles: ROLES, repeatable: true } as const;

const newKey = output<CreatedKey>(
  "The key's details, with the secret `key`, shown only this once.",
);
const guards = output<{ guards: Guard[] }>('`{guards: [{domain, skill}]}`.');

const lifetime = integer(1, LONGEST_LIFE_MS).optional();
const attemptSecret = text().min(1).describe('From the `attempt` that `oidc.start` gave.');

const permission = matching(
  /^(\*|[^\s,*\p{C}]{1,128}(:\*)?)$/u,
  'a name such as order:read, a family such as order:*, or *',
);

/** What a key may do. The groups of an identity provider are configured with the same fields. */
export const RIGHTS = {
  roles: list(z.enum(ROLES), { min: 1 })
    .default(['agent'])
    .describe('Which operations it may use.'),
  permissions: list(permission, { max: 1000 })
    .default([])
    .describe("Matched against a contract's `permissions`."),
  domains: list(matching(/^(\*|[\w-]{1,64})$/, 'a name, or *'), { max: 1000 })
    .default([])
    .describe('Where it publishes or approves. If its only role is `agent`, where it calls.'),
};

export const ACCESS = {
  'keys.create': operation({
    ...forAdmins,
    summary: 'Create a key.',
    repeatable: false,
    request: {
      name: matching(
        /^[\p{L}\p{N}][\p{L}\p{N} _.@-]{0,63}$/u,
        '1 to 64 letters, digits, spaces and _ . @ -',
      ).describe("The caller's name, as the audit trail will show it."),
      ...RIGHTS,
      unattended: z.boolean().default(false).describe('Its writes ask no user for confirmation.'),
      requires_user_token: z
        .boolean()
        .optional()
        .describe('It calls skills only with a `User-Token`, and may claim no user.'),
      expires_in_ms: lifetime.describe('Without it, the key lasts until it is revoked or rotated.'),
    },
    output: newKey,
  }),

  'keys.list': operation({
    ...forAdmins,
    summary: 'List keys, without their secrets.',
    request: paging,
    output: output<{ keys: KeyInfo[]; next?: string }>('`{keys, next?}`.'),
  }),

  'keys.rotate': operation({
    ...forAdmins,
    summary: 'Give a caller a new key, and let its old one expire.',
    repeatable: false,
    request: {
      key: text().describe("A key's id, or a caller's name."),
      grace_ms: integer(0, LONGEST_LIFE_MS).default(DAY_MS).describe('How long the old key works.'),
      expires_in_ms: lifetime.describe('Without it, as long as the old key was given.'),
    },
    output: newKey,
  }),

  'keys.revoke': operation({
    ...forAdmins,
    summary: "Revoke one key, or all of a caller's keys and sign-ins.",
    request: { key: text().describe("A key's id, or a caller's name.") },
    output: output<{ keys: KeyInfo[] }>(
      '`{keys}`: the revoked keys. A sign-in is a key whose `session` is `mcp`.',
    ),
  }),

  whoami: operation({
    summary: 'Say whose key this is, and what it may do.',
    service: 'router',
    roles: ROLES,
    repeatable: true,
    output: output<KeyInfo>("The key's details."),
  }),

  'guards.set': operation({
    ...forAdmins,
    summary: "Set a domain's guard: the skill that must allow each call in it.",
    request: {
      domain: identifier("a domain's name").describe('Which domain.'),
      skill: text().optional().describe("The guard. Without it, the domain's guard is removed."),
    },
    output: guards,
  }),

  'guards.list': operation({
    summary: 'List the guard of each domain that has one.',
    service: 'registry',
    roles: ['publisher'],
    repeatable: true,
    output: guards,
  }),

  'sessions.open': operation({
    ...forAnyone,
    summary: 'Get a short-lived key for the same caller, which ends when this key does.',
    output: newKey,
  }),

  'sessions.close': operation({
    ...forAnyone,
    summary: 'Revoke the short-lived key that sends this request.',
    output: output<KeyInfo>("The key's details."),
  }),

  'oidc.status': keyless({
    summary: 'Say whether people can sign in by OpenID Connect.',
    service: 'registry',
    repeatable: true,
    output: output<{ enabled: boolean }>('`{enabled}`.'),
  }),

  'oidc.start': keyless({
    summary: 'Begin to sign a person in.',
    service: 'registry',
    repeatable: true,
    output: output<OidcStart>('`{url, callback_url, attempt}`. Send the person to `url`.'),
  }),

  'oidc.finish': keyless({
    summary: "Exchange the identity provider's answer for a short-lived key.",
    service: 'registry',
    repeatable: false,
    request: {
      query: text(16_384).describe('The query string with which the person came back.'),
      state: attemptSecret,
      nonce: attemptSecret,
      verifier: attemptSecret,
    },
    output: newKey,
  }),
};
