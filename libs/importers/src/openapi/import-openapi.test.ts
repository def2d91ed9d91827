import { describe, expect, it } from '@jest/globals';
import { compileInput } from '#contract';
import { contractOf, document, json, skillOf } from '../testing/documents.js';
import { importOpenApi, type OpenApiOptions } from './import-openapi.js';

function namesOf(ids: string[], options?: OpenApiOptions): Record<string, string> {
  const paths = ids.map((operationId) => [`/${operationId}`, { get: { operationId } }] as const);
  const { drafts } = importOpenApi(document(Object.fromEntries(paths)), options);
  return Object.fromEntries(drafts.map(({ id, name }) => [id, name]));
}

describe('names', () => {
  it('do not depend on order, case or folders that are never loaded', () => {
    const ids = ['crm.find-user', 'crm_find-user', 'getUser', 'GetUser', 'deprecated', '查询'];
    const names = namesOf(ids);
    expect(namesOf(ids.toReversed())).toEqual(names);
    expect(new Set(Object.values(names).map((name) => name.toLowerCase())).size).toBe(ids.length);
    expect(names['crm_find-user']).toBe('crm_find-user');
    expect(names.deprecated).not.toBe('deprecated');
  });

  it('never pass to an operation that came later', () => {
    const earlier = new Map(Object.entries(namesOf(['a.b'])));
    const names = namesOf(['a_b', 'a.b'], { earlierNames: () => earlier });
    expect(names).toEqual({ 'a.b': 'a_b', a_b: expect.stringMatching(/^a_b_\w{8}$/) });
  });

  it('come from the route where there is no operationId', () => {
    const { drafts } = importOpenApi(document({ '/users/{id}/keys': { get: {} } }));
    expect(drafts[0]?.name).toBe('get_users_by_id_keys');
  });
});

describe('security', () => {
  const secured = (securitySchemes: object, security: object[], options?: OpenApiOptions) =>
    skillOf(
      { parameters: [{ name: 'key', in: 'query' }] },
      { security, components: { securitySchemes } },
      options,
    ).contract;
  const key = { type: 'apiKey', in: 'query', name: 'key' };
  const flows = { clientCredentials: { tokenUrl: 'https://example.com/token' } };

  it.each([
    [key, { query: { key: '${secrets.SHOP_MAIN}' } }],
    [{ ...key, in: 'cookie' }, { headers: { Cookie: 'key=${secrets.SHOP_MAIN}' } }],
    [
      { type: 'http', scheme: 'Bearer' },
      { headers: { Authorization: 'Bearer ${secrets.SHOP_MAIN}' } },
    ],
    [{ type: 'oauth2', flows }, { oauth: { token_url: '${SHOP_TOKEN_URL}', scope: 'read' } }],
  ])('takes %j from secrets', (main, implementation) => {
    expect(secured({ main }, [{ main: ['read'] }])).toMatchObject({ implementation });
  });

  it('says when it cannot use a scheme', () => {
    const { contract, notes } = skillOf({ security: [{ absent: [] }] });
    expect([contract.secrets, notes]).toEqual([[], [expect.stringContaining('no credentials')]]);
  });

  it('keeps a credential out of the input', () => {
    expect(secured({ key }, [{ key: [] }]).input_schema).not.toHaveProperty('properties');
  });

  it('follows the choice of scheme', () => {
    const schemes = { key, basic: { type: 'http', scheme: 'basic' } };
    const secretsWith = (auth?: string) =>
      secured(schemes, [{ basic: [] }, { key: [] }], { auth }).secrets;
    expect([undefined, 'basic', 'none'].map(secretsWith)).toEqual([
      ['SHOP_KEY'],
      ['SHOP_PASSWORD'],
      [],
    ]);
  });

  it('lets no path name a secret or a host', () => {
    const { drafts } = importOpenApi(document({ '@example.com/${secrets.KEY}': { get: {} } }));
    expect(contractOf(drafts[0]!)).toMatchObject({
      secrets: [],
      implementation: { url: '${SHOP_URL}/@example.com/%24{secrets.KEY}' },
    });
  });
});

it("declares no server error that would hide a write's unknown outcome", () => {
  const responses = { 404: { description: 'No such thing.' }, 429: {}, 503: {}, default: {} };
  const { contract, notes } = skillOf({ responses });
  expect(contract.errors).toMatchObject({
    UPSTREAM_NOT_FOUND: { message: 'No such thing.', retryable: false },
    TOO_MANY_REQUESTS: { retryable: true },
  });
  expect(contract.implementation).toHaveProperty('errors', {
    404: 'UPSTREAM_NOT_FOUND',
    429: 'TOO_MANY_REQUESTS',
    '4XX': 'REQUEST_REFUSED',
  });
  expect(notes).toEqual([expect.stringContaining('503')]);
});

it('reads a name with half a character, and lines that end in CR', () => {
  const text =
    'openapi: 3.1.0\rpaths:\r  /a: { get: { parameters: [{ name: "a\\ud800", in: query }] } }';
  const [draft] = importOpenApi(text).drafts;
  expect(contractOf(draft!).implementation).toHaveProperty('query', { a: '{a}' });
});

it('takes any of the successful answers', () => {
  const { gives } = skillOf({ responses: { 200: json({ type: 'array' }), 204: {} } });
  expect([[], null, {}].map(gives)).toEqual([true, true, false]);
});

it.each([
  [{ requestBody: { content: { 'multipart/form-data': {} } } }, 'multipart/form-data'],
  [{ responses: { 200: { content: { 'text/event-stream': {} } } } }, 'stream of events'],
  [{ parameters: [{ name: 'a', in: 'cookie', required: true }] }, 'cookie'],
  [{ parameters: [{ $ref: '#/absent' }] }, 'leads nowhere'],
])('lists %j with the reason, and imports the rest', (post, reason) => {
  const { drafts, skipped } = importOpenApi(document({ '/a': { get: {}, post } }));
  expect(drafts).toHaveLength(1);
  expect(skipped).toEqual([{ id: 'POST /a', reason: expect.stringContaining(reason) }]);
});

it('filters by tag, and names the tags when one is unknown', () => {
  const text = document({ '/a': { get: { tags: ['Orders'] }, put: { tags: ['Admin'] } } });
  expect(importOpenApi(text, { tags: ['orders'] }).drafts.map(({ id }) => id)).toEqual(['GET /a']);
  expect(() => importOpenApi(text, { tags: ['order'] })).toThrow('The tags are: Orders, Admin');
});

it('follows references from file to file', () => {
  const files: Record<string, string> = {
    'paths/a.yaml':
      "get: { parameters: [{ name: n, in: query, schema: { $ref: '../types.yaml#/N' } }] }",
    'types.yaml': "{ N: { $ref: '#/M' }, M: { type: integer } }",
  };
  const readFile = (path: string) => files[path]!;
  const { drafts } = importOpenApi(document({ '/a': { $ref: './paths/a.yaml' } }), { readFile });
  const check = compileInput(contractOf(drafts[0]!).input_schema);
  expect([check({ n: 1 }).ok, check({ n: 'a' }).ok]).toEqual([true, false]);
});
