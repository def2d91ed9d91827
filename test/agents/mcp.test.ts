import { once } from 'node:events';
import { connect } from 'node:net';
import fc from 'fast-check';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { SkillsClient } from '@modelcontextprotocol/client/ext/skills';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { Client as OldClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport as OldStdio } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport as OldHttp } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import {
  ElicitRequestSchema,
  ToolListChangedNotificationSchema,
} from '@modelcontextprotocol/sdk/types.js';
import { createMcpHandler } from '@modelcontextprotocol/server';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import type { Skillbus } from '#client';
import { generateKey, type Meta } from '#protocol';
import { Toolbox } from '#tools';
import { createSkillServer } from '#tools/mcp';
import { CLI, eventually, runCli, TestMesh } from '../support/index.js';
import { directCallsAt } from '../support/mcp-client.js';
import { recordsOf, skill } from '../support/skill.js';
import { LOGO, skillsAt, startEcho, type Upstream } from './fixtures.js';
import { answerIn, generatedRequest, LISTED_REQUESTS, type McpRequest } from './mcp-requests.js';

interface Answer {
  action: 'accept' | 'decline';
  content?: Record<string, boolean>;
}

interface Setup {
  era: 'old' | 'new';
  over: 'http' | 'stdio';
  mode?: string;
  elicits?: boolean;
}

const INFO = { name: 'test', version: '1.0.0' };
const USER = 'user-1';
const YES: Answer = { action: 'accept', content: { ok: true } };

let upstream: Upstream;
let mesh: TestMesh;
let key: string;
let host: Skillbus;
const clients: { close(): Promise<void> }[] = [];

beforeAll(async () => {
  upstream = await startEcho();
  mesh = await TestMesh.start({ skills: skillsAt(upstream), gateway: true });
  key = await mesh.keyFor();
  host = await mesh.clientFor(key);
}, 120_000);

afterAll(async () => {
  await Promise.all(clients.map((client) => client.close()));
  await mesh.stop();
  await upstream.close();
});

async function open({ era, over, mode = 'all', elicits = true }: Setup) {
  const url = new URL(`${mesh.httpUrl}/mcp?mode=${mode}`);
  const http = {
    requestInit: {
      headers: { Authorization: `Bearer ${key}`, 'On-Behalf-Of': USER, 'Conversation-Id': era },
    },
  };
  const stdio = {
    command: process.execPath,
    args: [CLI, 'mcp', '--mode', mode, '--user', USER],
    env: { SKILLBUS_URL: mesh.natsUrl, SKILLBUS_KEY: key },
  };
  const capabilities = elicits ? { elicitation: {} } : {};
  const person = { answer: YES, asked: [] as string[], changes: 0 };
  const countChange = () => {
    person.changes++;
  };
  const respond = ({ params }: { params: { message: string } }) => {
    person.asked.push(params.message);
    return { ...person.answer };
  };

  let client: Client | OldClient;
  if (era === 'old') {
    client = new OldClient(INFO, { capabilities });
    if (elicits) client.setRequestHandler(ElicitRequestSchema, respond);
    client.setNotificationHandler(ToolListChangedNotificationSchema, countChange);
    await client.connect(over === 'http' ? new OldHttp(url, http) : new OldStdio(stdio));
  } else {
    client = new Client(INFO, {
      capabilities,
      versionNegotiation: { mode: { pin: '2026-07-28' } },
      listChanged: { tools: { onChanged: countChange } },
    });
    if (elicits) client.setRequestHandler('elicitation/create', respond);
    await client.connect(
      over === 'http'
        ? new StreamableHTTPClientTransport(url, http)
        : new StdioClientTransport(stdio),
    );
  }
  clients.push(client);

  // Listing is what makes a client check results against their schemas.
  const { tools } = await client.listTools();
  const call = async (name: string, input: Record<string, unknown> = {}) => {
    const result = await client.callTool({ name, arguments: input });
    const [{ text }] = result.content as [{ text: string }];
    const meta = result._meta?.['skillbus/meta'] as Meta;
    return { text, meta, isError: result.isError === true, structured: result.structuredContent };
  };
  return { client, tools, call, person };
}

type Session = Awaited<ReturnType<typeof open>>;

const approvalIn = (text: string) => /approval ([\da-f-]{36})/.exec(text)![1]!;

const headersFor = (bearer: string) => ({
  Authorization: `Bearer ${bearer}`,
  'Content-Type': 'application/json',
  Accept: 'application/json, text/event-stream',
});

const callOf = (name: string, input: object, _meta?: object) =>
  JSON.stringify({
    jsonrpc: '2.0',
    id: 1,
    method: 'tools/call',
    params: { name, arguments: input, _meta },
  });

function post(body: string | Buffer, { bearer = key, query = '' } = {}): Promise<Response> {
  const headers = headersFor(bearer);
  return fetch(`${mesh.httpUrl}/mcp${query}`, { method: 'POST', headers, body });
}

describe.each<Setup>([
  { era: 'new', over: 'http' },
  { era: 'old', over: 'http' },
  { era: 'new', over: 'stdio' },
  { era: 'old', over: 'stdio' },
])('the $era client over $over', (setup) => {
  const label = `${setup.era}-${setup.over}`;
  let session: Session;

  beforeAll(async () => {
    session = await open(setup);
  });

  it('lists what the key may see, with schemas and annotations', () => {
    const tools = Object.fromEntries(session.tools.map((tool) => [tool.name, tool]));
    expect(tools.read_salaries).toBeUndefined();
    expect(tools.weigh_parcel).toMatchObject({
      inputSchema: { properties: { unit: { enum: ['kg', 'lb'] } } },
      outputSchema: { required: ['amount', 'unit'] },
      annotations: { readOnlyHint: true },
    });
    expect(tools.save_note?.annotations).toMatchObject({
      readOnlyHint: false,
      idempotentHint: false,
    });
  });

  it("calls a skill, on the record and for the host's user", async () => {
    const input = { amount: 2, unit: 'kg' };
    const before = await directCallsAt(mesh.service('gateway'));
    const { meta, ...result } = await session.call('weigh_parcel', input);
    const direct = (await directCallsAt(mesh.service('gateway'))) - before;
    expect(direct).toBe(setup.over === 'http' ? 1 : 0);
    expect(result).toEqual({
      text: JSON.stringify(input),
      structured: input,
      isError: false,
    });
    const { request_id } = meta;
    const [record] = await eventually(async () => {
      const records = await recordsOf(mesh, { request_id });
      return records.length > 0 && records;
    });
    expect(record).toMatchObject({
      user: USER,
      ...(setup.over === 'http' && { conversation: setup.era }),
    });
  });

  it('accepts an array as output, and as input', async () => {
    const { structured } = await session.call('list_sizes');
    expect(structured).toEqual(setup.era === 'old' ? { result: ['S', 'M'] } : ['S', 'M']);
    expect((await session.call('add_up', { input: [1, 2] })).text).toBe('3');
  });

  it('puts errors and degradation in the text', async () => {
    const failures = [
      await session.call('weigh_parcel', { amount: 2, unit: 'oz' }),
      await session.call('read_salaries'),
    ];
    expect(failures).toMatchObject([
      { isError: true, text: expect.stringMatching(/^INVALID_INPUT.*"kg"/) },
      { isError: true, text: expect.stringMatching(/^FORBIDDEN/) },
    ]);
    expect(await session.call('get_rate')).toMatchObject({
      text: expect.stringMatching(/^DEGRADED.*SKILL_FAILED.*\n\{"rate":1\}$/),
      structured: { rate: 1 },
    });
  });

  it("waits for an operator, and never asks the user in the operator's place", async () => {
    const note = `pay-${label}`;
    const { text } = await session.call('pay_out', { note });
    expect([session.person.asked, upstream.writes(note)]).toEqual([[], 0]);
    await mesh.admin.request('approvals.grant', { id: approvalIn(text) });
    expect((await session.call('pay_out', { note })).isError).toBe(false);

    const again = await session.call('pay_out', { note });
    await mesh.admin.request('approvals.deny', {
      id: approvalIn(again.text),
      reason: 'Paid already.',
    });
    expect((await session.call('pay_out', { note })).text).toMatch(/^FORBIDDEN.*Paid already/);
    expect(upstream.writes(note)).toBe(1);
  });

  if (label === 'old-http') return;

  it('writes once the user confirms, and not otherwise', async () => {
    const note = `note-${label}`;
    const refusals: Answer[] = [
      { action: 'decline' },
      { action: 'accept', content: { ok: false } },
    ];
    for (const answer of refusals) {
      session.person.answer = answer;
      expect((await session.call('save_note', { note })).text).toMatch(/^FORBIDDEN.*user denied/);
    }
    expect(upstream.writes(note)).toBe(0);

    session.person.answer = YES;
    expect((await session.call('save_note', { note })).isError).toBe(false);
    expect(upstream.writes(note)).toBe(1);
    expect(session.person.asked).toEqual(Array(3).fill(expect.stringContaining(note)));
  });

  it('hears of a new skill', async () => {
    const before = session.person.changes;
    await mesh.publish(skill(`fresh-${label}`));
    await eventually(() => session.person.changes > before);
    expect((await session.client.listTools()).tools.map(({ name }) => name)).toContain(
      `fresh-${label}`,
    );
  });
});

describe('a client that cannot be asked', () => {
  it.each<Setup>([
    { era: 'old', over: 'http' },
    { era: 'new', over: 'http', elicits: false },
  ])('writes only what a person has confirmed elsewhere, once ($era)', async (setup) => {
    const { call } = await open(setup);
    const note = `elsewhere-${setup.era}`;
    const { text } = await call('save_note', { note });
    expect((await call('save_note', { note })).text).toBe(text);
    expect(upstream.writes(note)).toBe(0);

    await host.request('approvals.grant', { id: approvalIn(text) });
    expect((await call('save_note', { note: 'another' })).text).toMatch(/^APPROVAL_REQUIRED/);
    expect((await call('save_note', { note })).isError).toBe(false);
    expect((await call('save_note', { note })).text).toMatch(/^APPROVAL_REQUIRED/);
    expect([upstream.writes(note), upstream.writes('another')]).toEqual([1, 0]);
  });
});

describe('the search mode', () => {
  it('finds, describes and calls with three tools, and confirms as ever', async () => {
    const { tools, call, person } = await open({ era: 'new', over: 'http', mode: 'search' });
    expect(tools.map(({ name }) => name)).toEqual([
      'search_skills',
      'describe_skill',
      'invoke_skill',
    ]);

    const found = await call('search_skills', { query: 'How heavy is this parcel?' });
    expect(found.text).toMatch(/"decision":"match".*"matches":\[\{"name":"weigh_parcel"/);
    expect((await call('describe_skill', { name: 'weigh_parcel' })).text).toContain(
      '"enum":["kg","lb"]',
    );
    expect(
      (await call('invoke_skill', { name: 'add_up', arguments: { input: [2, 3] } })).text,
    ).toBe('5');
    expect((await call('invoke_skill', { name: 'save_note', user: 'boss' })).text).toMatch(
      /^INVALID_INPUT: \/user/,
    );

    await call('invoke_skill', { name: 'save_note', arguments: { note: 'searched' } });
    expect([person.asked.length, upstream.writes('searched')]).toEqual([1, 1]);
  });
});

describe('the skills extension', () => {
  it('serves an instruction skill whose files pass the checks of the official client', async () => {
    const { client } = await open({ era: 'new', over: 'http' });
    const skills = new SkillsClient(client as Client);
    const listed = (await skills.list()).skills.find(({ uri }) => uri.includes('house-style'))!;
    const { skill: entry } = await skills.get(listed.uri);

    expect(entry.frontmatter).toMatchObject({ name: 'house-style', license: 'MIT' });
    expect((await skills.read(entry)).text).toContain('Read the references.');
    expect((await skills.read(entry, 'references/语气 guide.md')).text).toBe('Be brief.\n');
    expect([...(await skills.read(entry, 'assets/logo.png')).bytes]).toEqual([...LOGO]);
    await expect(skills.get('skill://weigh_parcel/weigh-parcel/SKILL.md')).rejects.toThrow(
      'No skill',
    );
  });
});

describe('a call that the gateway answers without the SDK', () => {
  it('gets the answer that the SDK gives, whether the request is good or malformed', async () => {
    const bearer = await mesh.keyFor();
    const client = await mesh.clientFor(bearer);
    const ignore = () => undefined;
    const sdk = createMcpHandler(() =>
      createSkillServer(
        { client, toolbox: new Toolbox(client), onAnswer: ignore },
        { announcesChanges: false, onWarning: ignore },
      ),
    );
    const url = `${mesh.httpUrl}/mcp`;
    const compare = async (request: McpRequest) => {
      const headers = { ...request.headers, authorization: `Bearer ${bearer}` };
      const expected = await answerIn(await sdk.fetch(new Request(url, request)));
      const actual = await answerIn(await fetch(url, { ...request, headers }));
      expect(actual, JSON.stringify(request)).toEqual(expected);
    };

    const before = await directCallsAt(mesh.service('gateway'));
    for (const request of LISTED_REQUESTS) await compare(request);
    await fc.assert(fc.asyncProperty(generatedRequest, compare), { seed: 1, numRuns: 100 });
    expect(await directCallsAt(mesh.service('gateway'))).toBeGreaterThan(before + 100);
  });

  it('is not sent on if its client hung up while the gateway was paused', async () => {
    const bearer = mesh.agentKey;
    const save = (note: string) => callOf('save_note', { note });
    const recorded = async () =>
      (await recordsOf(mesh, { skill: 'save_note' })).map(({ input }) => JSON.stringify(input));
    await post(save('before the pause'), { bearer });

    const { hostname, port } = new URL(mesh.httpUrl);
    const body = save('abandoned');
    const head = Object.entries({ ...headersFor(bearer), 'Content-Length': body.length })
      .map(([name, value]) => `${name}: ${value}\r\n`)
      .join('');
    mesh.service('gateway').pause();
    const socket = connect(Number(port), hostname).resume();
    await once(socket.end(`POST /mcp HTTP/1.1\r\nHost: localhost\r\n${head}\r\n${body}`), 'finish');
    mesh.service('gateway').resume();
    await once(socket, 'close');

    await post(save('after the pause'), { bearer });
    await eventually(async () => (await recorded()).join().includes('after the pause'));
    expect((await recorded()).join()).not.toContain('abandoned');
  });
});

describe('what the gateway has cached', () => {
  const resultOf = async (body: string, options?: Parameters<typeof post>[1]) => {
    const { message } = await answerIn(await post(body, options));
    const { result, error } = message as { result?: Record<string, unknown>; error?: object };
    return result ?? { error };
  };
  const toolsOf = async (options?: Parameters<typeof post>[1]) => {
    const { tools } = await resultOf('{"jsonrpc":"2.0","id":1,"method":"tools/list"}', options);
    return (tools as { name: string }[]).map(({ name }) => name);
  };
  const release = async (name: string, line: number, keys: object) => {
    const version = `${line}.0.0`;
    const http = { method: 'POST', url: upstream.url };
    await mesh.publish(skill(name, { version, http, ...keys }));
    if (line === 1) return;
    await mesh.admin.request('rollout.start', { name, version, weight: 100 });
    await mesh.admin.send('rollout.promote', { name, line });
    await mesh.admin.request('rollout.default', { name, line });
    await eventually(async () => (await host.describe(name)).version === version);
  };

  it("never outlives a skill's contract", async () => {
    const call = (input: object) => resultOf(callOf('changing', input));
    await release('changing', 1, { input_schema: { euros: 'number' } });
    expect(await call({ euros: 1 })).not.toHaveProperty('structuredContent');

    const cents = { cents: 'number' };
    await release('changing', 2, { input_schema: cents, output_schema: cents });
    expect(await call({ cents: 100 })).toMatchObject({ structuredContent: { cents: 100 } });

    await release('changing', 3, { input_schema: { type: 'array', items: { type: 'number' } } });
    expect(await call({ input: [1] })).toMatchObject({ content: [{ text: '[1]' }] });

    await mesh.admin.request('retire', { name: 'changing', force: true });
    expect(await toolsOf()).not.toContain('changing');
    expect(await call({})).toHaveProperty(['_meta', 'skillbus/error', 'code'], 'SKILL_RETIRED');
  });

  it('runs no skill that has left the domain', async () => {
    const inOrders = { query: '?domain=orders' };
    await release('moving', 1, { domain: 'orders' });
    await resultOf(callOf('moving', {}));
    expect(await resultOf(callOf('moving', {}), inOrders)).toHaveProperty('content');
    expect(await toolsOf(inOrders)).toEqual(['moving']);

    await release('moving', 2, { domain: 'returns' });
    expect(await resultOf(callOf('moving', {}), inOrders)).toHaveProperty('error.code', -32602);
    expect(await toolsOf(inOrders)).toEqual([]);
  });

  it('serves neither another key nor a revoked one', async () => {
    const bearer = await mesh.keyFor({ permissions: ['hr:read'] });
    const read = () => resultOf(callOf('read_salaries', {}), { bearer });
    expect(await toolsOf({ bearer })).toContain('read_salaries');
    expect(await toolsOf()).not.toContain('read_salaries');
    expect(await toolsOf({ bearer })).toContain('read_salaries');
    expect(await read()).not.toHaveProperty('isError');

    await mesh.admin.request('keys.revoke', { key: bearer });
    // A list waits for the router's catalog to be current.
    await toolsOf();
    expect(await read()).toHaveProperty(['_meta', 'skillbus/error', 'code'], 'UNAUTHENTICATED');
    const listing = await post('{"jsonrpc":"2.0","id":1,"method":"tools/list"}', { bearer });
    expect(listing.status).toBe(401);
  });
});

describe('the edges', () => {
  const ping = '{"jsonrpc":"2.0","id":1,"method":"ping"}';

  it('refuses a missing or unknown key, and a misspelt setting', async () => {
    const responses = [
      await post(ping),
      await post(ping, { bearer: '' }),
      await post(ping, { bearer: generateKey() }),
      await post(ping, { query: '?domian=orders' }),
      await post('{'),
    ];
    expect(responses.map(({ status }) => status)).toEqual([200, 401, 401, 400, 400]);
  });

  it.each(['1234567890123456789', '0.12345678901234567890123'])(
    'never rounds %s',
    async (amount) => {
      const params = `{"name":"weigh_parcel","arguments":{"unit":"kg","amount":${amount}}}`;
      const response = await post(
        `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":${params}}`,
      );
      expect(await response.text()).toContain('/amount has more digits');
    },
  );

  it('runs no call whose text is not UTF-8', async () => {
    const call = callOf('save_note', { note: 'for Müller' });
    const send = async (encoding: BufferEncoding) =>
      (await answerIn(await post(Buffer.from(call, encoding), { bearer: mesh.agentKey }))).message;

    expect(await send('latin1')).toMatchObject({
      id: 1,
      error: { code: -32602, message: expect.stringContaining('UTF-8') },
    });
    expect(await send('utf8')).toHaveProperty('result.content.0.text', '{"note":"for Müller"}');
  });

  it('runs no write whose idempotency key is not a string', async () => {
    const send = async (idempotencyKey: unknown) => {
      const _meta = { 'skillbus/idempotency-key': idempotencyKey };
      const call = callOf('save_note', { note: 'keyed' }, _meta);
      return (await answerIn(await post(call, { bearer: mesh.agentKey }))).message;
    };

    expect(await send(42)).toHaveProperty('error.code', -32602);
    expect(upstream.writes('keyed')).toBe(0);
    await send('42');
    await send('42');
    expect(upstream.writes('keyed')).toBe(1);
  });

  it('does not start over stdio with a wrong key, and ends with its input', async () => {
    const run = (SKILLBUS_KEY: string) =>
      runCli(['mcp'], { env: { SKILLBUS_URL: mesh.httpUrl, SKILLBUS_KEY } });
    expect(await run(generateKey())).toMatchObject({
      code: 1,
      stdout: '',
      stderr: expect.stringContaining('UNAUTHENTICATED'),
    });
    expect(await run(key)).toEqual({ code: 0, stdout: '', stderr: '' });
  });

  it('lets the gateway stop while clients are subscribed', async () => {
    expect(await mesh.service('gateway').stop()).toMatchObject({ code: 0 });
  });
});
