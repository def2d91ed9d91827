import { expect, it } from 'vitest';
import { compareContracts } from '../compare-contracts.js';
import { contractOf, errorsOf, parse } from '../testing/skills.js';

const TOKEN = '${connection.token}';
const url = 'https://api.example.com/me';
const headers = { Authorization: `Bearer ${TOKEN}` };
const connection = 'calendar';

const frontOf = (keys: object): string =>
  Object.entries(keys)
    .map(([key, value]) => `${key}: ${JSON.stringify(value)}`)
    .join('\n');

it('makes a skill require a user, which breaks its earlier callers', () => {
  const after = contractOf('connection: calendar');
  expect(after).toMatchObject({ connection, requires_user: true, secrets: [], variables: [] });
  expect(compareContracts(contractOf('connection: mail'), after)).toMatchObject([
    { severity: 'breaking', path: 'connection', weakens: 'sandbox' },
  ]);
});

it.each([
  [{ http: { url, headers } }, 'names no connection'],
  [{ connection, http: { url } }, 'never sends'],
  [{ connection, http: { url, headers, query: { note: TOKEN } } }, 'only in a header'],
  [{ connection, http: { url: `${url}/${TOKEN}`, headers } }, 'only in a header'],
  [{ connection, http: { url, headers: { ...headers, host: TOKEN } } }, 'only in a header'],
  [{ connection, http: { url, headers, basic_auth: { username: 'a' } } }, 'Keep one'],
  [{ connection, mcp: { server: 'files', tool: 'find' } }, 'in place of `server`'],
  [{ connection, steps: [{ skill: 'other' }] }, 'no use in a pipeline'],
  [{ connection, http: { url, headers }, requires_user: false }, 'cannot be false'],
  [{ connection, http: { url, headers }, errors: { CONNECTION_REQUIRED: 'No.' } }, 'own codes'],
  [{ connection: 'my calendar', http: { url, headers } }, 'such as calendar'],
])('refuses %j', (keys, cure) => {
  expect(errorsOf(parse(frontOf(keys), {}))).toEqual([expect.stringContaining(cure)]);
});

it("leaves alone another tool's key, and a skill's own error of the same name", () => {
  const foreign = contractOf('connection: { host: db }', {});
  expect(foreign).toMatchObject({ requires_user: false, extra: { connection: { host: 'db' } } });
  expect(errorsOf(parse('connections: 3\nerrors: { CONNECTION_REQUIRED: Sign in. }'))).toEqual([]);
});
