import { describe, expect, it } from 'vitest';
import {
  attachmentsIn,
  compileAttachmentMapper,
  compileInput,
  isAttachmentSchema,
} from '#contract';
import type { JsonObject } from '#json';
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

  it.each([
    ['list_stock_stock__sku__get', 'list_stock'],
    ['stock_stock__sku__get', 'get_stock_by_sku'],
    ['InvoicesController_findOne', 'invoices_find_one'],
    ['getStockUsingGET_1', 'getStock'],
    ['stock_get', 'stock_get'],
  ])('turn the id %s into %s', (operationId, name) => {
    const { drafts } = importOpenApi(document({ '/stock/{sku}': { get: { operationId } } }));
    expect(drafts).toMatchObject([{ id: operationId, name }]);
  });

  it('come from the route where two functions have one name', () => {
    const paths = ['a', 'b'].map(
      (at) => [`/${at}`, { get: { operationId: `list_all_${at}_get` } }] as const,
    );
    const { drafts } = importOpenApi(document(Object.fromEntries(paths)));
    expect(drafts.map(({ name }) => name)).toEqual(['get_a', 'get_b']);
  });

  it('come from the route where there is no operationId', () => {
    const { drafts } = importOpenApi(document({ '/users/{id}/keys': { get: {} } }));
    expect(drafts[0]?.name).toBe('get_users_by_id_keys');
  });
});

describe("an API's name", () => {
  const named = (title: string, paths = ['/a'], options?: OpenApiOptions) =>
    importOpenApi(
      document(Object.fromEntries(paths.map((path) => [path, { get: {} }])), { info: { title } }),
      options,
    );

  it('differs for titles in another script, and the report points to --name', () => {
    const imports = ['订单服务', '天气服务', '订单 Open API', '天气 Open API'].map((title) =>
      named(title),
    );
    expect(new Set(imports.map(({ settings }) => settings[0]?.name)).size).toBe(4);
    expect(imports[0]?.advice).toContain('--name');
  });

  it('is not given to a second API with the same title', () => {
    const first = named('FastAPI', ['/health', '/orders', '/refunds']);
    const earlierNames = () => new Map(first.drafts.map(({ id, name }) => [id, name]));
    const paths = ['/health', '/rain', '/wind'];
    expect(first.advice).toContain('--name');
    expect(() => named('FastAPI', paths, { earlierNames })).toThrow('with --name');
    expect(named('FastAPI', paths, { name: 'weather' }).source).toBe('openapi:WEATHER');
  });

  it('starts the permission of each skill', () => {
    const { drafts } = importOpenApi(document({ '/a': { get: {}, post: {} } }));
    expect(drafts.map((draft) => contractOf(draft).permissions)).toEqual([
      ['shop:read'],
      ['shop:write'],
    ]);
  });
});

it.each<[object, unknown]>([
  [{ in: 'header', schema: { type: 'string', default: 2 } }, { v: '2' }],
  [{ in: 'query', schema: { type: 'string', enum: ['2024-01'] } }, { v: '2024-01' }],
  [{ in: 'header', schema: { type: 'integer', default: 'none' } }, undefined],
  [{ in: 'query', required: false, schema: { type: 'integer', default: 1 } }, {}],
])('given the required parameter %j, sends %j for an empty input', (parameter, sent) => {
  const checked = skillOf({ parameters: [{ name: 'v', required: true, ...parameter }] }).checkInput(
    {},
  );
  expect(checked.ok ? checked.value : undefined).toEqual(sent);
});

it('claims no charset for a body but the one that it is sent in', () => {
  const { contract } = skillOf({ requestBody: { content: { 'text/plain; charset=GBK': {} } } });
  expect(contract.implementation).toMatchObject({
    headers: { 'Content-Type': 'text/plain; charset=utf-8' },
  });
});

it('takes a bare text where the document promises a string in JSON', () => {
  const { contract } = skillOf({ responses: { 201: json({ type: 'string' }) } });
  expect(contract.implementation).toMatchObject({ receive: 'any' });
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

  it('asks for the audience, and sends the secret where the options say', () => {
    const options = { audience: '${AUDIENCE}', clientAuth: 'body' };
    expect(secured({ main: { type: 'oauth2', flows } }, [{ main: [] }], options)).toMatchObject({
      implementation: { oauth: { audience: '${AUDIENCE}', client_auth: 'body' } },
    });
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

it('declares the usual refusals that a document leaves out', () => {
  const { contract } = skillOf({ responses: { 422: {} } });
  expect(contract.implementation).toHaveProperty('errors', {
    400: 'REQUEST_REFUSED',
    409: 'REQUEST_REFUSED',
    422: 'UNPROCESSABLE_ENTITY',
  });
});

it('reads a name with half a character, and lines that end in CR', () => {
  const text =
    'openapi: 3.1.0\rpaths:\r  /a: { get: { parameters: [{ name: "a\\ud800", in: query }] } }';
  const [draft] = importOpenApi(text).drafts;
  expect(contractOf(draft!).implementation).toHaveProperty('query', { a: '{a}' });
});

describe('a file', () => {
  const binary = { type: 'string', format: 'binary' };
  const imported = (post: JsonObject) =>
    contractOf(importOpenApi(document({ '/a': { post } })).drafts[0]!);

  it('in a form becomes an attachment beside the text fields', () => {
    const properties = { title: { type: 'string' }, cover: binary, pages: { items: binary } };
    const content = { 'multipart/form-data': { schema: { properties, required: ['cover'] } } };
    const { input_schema, implementation } = imported({ requestBody: { content } });
    expect(implementation).toMatchObject({ send: 'multipart' });
    const [cover, page] = [{ attachment_id: 'a' }, { attachment_id: 'b' }];
    const input = { title: 'a', cover, pages: [page] };
    expect(compileInput(input_schema)(input).ok).toBe(true);
    expect(attachmentsIn(compileAttachmentMapper(input_schema), input)).toHaveLength(2);
  });

  it('is sent as the whole body, and received as the whole output', () => {
    const content = { 'application/pdf': { schema: binary } };
    const contract = imported({ requestBody: { content }, responses: { 200: { content } } });
    expect(contract.implementation).toMatchObject({
      send: 'raw',
      body: 'body',
      receive: 'attachment',
    });
    expect(isAttachmentSchema(contract.output_schema)).toBe(true);
  });
});

it('takes any of the successful answers', () => {
  const { gives } = skillOf({ responses: { 200: json({ type: 'array' }), 204: {} } });
  expect([[], null, {}].map(gives)).toEqual([true, true, false]);
});

it.each([
  [
    { requestBody: { content: { 'multipart/form-data': {} } } },
    'named fields can be sent. Write a handler',
  ],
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
