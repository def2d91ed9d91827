import { z } from 'zod';
import type { ConnectedAccount, ConnectionInfo } from '../connections.js';
import { ROLES } from '../keys.js';
import { identifier, list, matching, paging, satisfying, text } from './fields.js';
import { operation, output } from './operation.js';

const forAdmins = { service: 'registry', roles: ['admin'], repeatable: true } as const;
const forAnyone = { service: 'router', roles: ROLES, repeatable: true } as const;

const name = identifier("a connection's name, of up to 64 letters, digits, _ and -");

const endpoint = satisfying(
  (url) =>
    url.length <= 2048 && /^https?:\/\/[^\s@/#]+([/?][^\s#]*)?$/i.test(url) && URL.canParse(url),
  'an https address with no password or fragment',
);

const host = satisfying(
  (rule) =>
    /^((\*\.)?[\w.-]{1,253}|\[[\da-f:.]{2,45}\])(:\d{1,5})?$/i.test(rule) &&
    URL.canParse(`http://${rule.replace('*.', '')}`),
  'a host without a scheme or a path, such as api.example.com or *.example.com:8443',
);

export const CONNECTIONS = {
  'connections.add': operation({
    ...forAdmins,
    summary: "Add or replace a connection, with which skills use each end user's own account.",
    request: {
      name: name.describe('What contracts call it.'),
      authorize_url: endpoint.describe("The provider's authorization endpoint."),
      token_url: endpoint.describe('Its token endpoint.'),
      revoke_url: endpoint.optional().describe('Its revocation endpoint, if it has one.'),
      client_id: text(2048).min(1).describe('The id that the provider gave the mesh.'),
      client_secret: text(4096).min(1).optional().describe('A public client has none.'),
      client_auth: z
        .enum(['basic', 'body'])
        .default('basic')
        .describe('Where the id and the secret are sent.'),
      scopes: list(matching(/^[!#-[\]-~]{1,256}$/, 'a scope, without spaces or quotes'), {
        max: 100,
      })
        .default([])
        .describe('What to ask each user for.'),
      resource: endpoint.optional().describe('The resource to ask for, as an MCP server needs.'),
      hosts: list(host, { min: 1, max: 100 }).describe('The only hosts that a token may go to.'),
      domains: list(matching(/^(\*|[\w-]{1,64})$/, 'a name, or *'), { max: 1000 })
        .default([])
        .describe(
          'The domains whose skills may use it. If empty, only skills that an executor or an admin published may.',
        ),
      verified_only: z.boolean().default(false).describe('Refuse users who are only claimed.'),
    },
    output: output<ConnectionInfo & { must_reconnect: boolean }>(
      'The connection. `must_reconnect` is true if the change has ended its connected accounts.',
    ),
  }),

  'connections.list': operation({
    ...forAdmins,
    roles: ['publisher'],
    summary: 'List the connections, without their secrets. A publisher sees those of its domains.',
    output: output<{ connections: ConnectionInfo[]; public_url?: string }>(
      '`{connections, public_url?}`.',
    ),
  }),

  'connections.remove': operation({
    ...forAdmins,
    summary: "Remove a connection, and delete every user's tokens for it.",
    request: { name: name.describe('Which connection.') },
    output: output<{ accounts: number }>('`{accounts}`: how many were deleted.'),
  }),

  'connections.accounts': operation({
    ...forAnyone,
    summary: "List the connected accounts of the request's end user.",
    request: {
      ...paging,
      connection: name.optional().describe('Only the accounts at this connection.'),
      all: z.boolean().default(false).describe("List everybody's. Only an admin may."),
    },
    output: output<{ accounts: ConnectedAccount[]; next?: string }>('`{accounts, next?}`.'),
  }),

  'connections.disconnect': operation({
    ...forAnyone,
    summary: "Delete the tokens of the request's end user for a connection, and revoke them.",
    request: {
      connection: name.describe('Which connection.'),
      account: matching(/^[\da-f]{32}\.[\da-f]{32}\.[\w-]{1,64}$/, "an account's `id`")
        .optional()
        .describe("Anybody's account at that connection. Only an admin may name one."),
    },
    output: output<{ account?: ConnectedAccount }>('`{account}`, or `{}` if there was none.'),
  }),
};
