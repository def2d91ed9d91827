import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { Skillbus } from '#client';
import { NatsChannel } from '#client/delivery';
import { generateKey, inboxPrefixOf, keyIdOf, type Reply } from '#protocol';
import { Requester } from '#transport';
import { eventually, TestMesh } from '../support/index.js';
import { codeOf, recordsOf, repeat, skill } from '../support/skill.js';

const hasPython = spawnSync('python3', ['--version']).status === 0;
const MEBIBYTE = 1024 * 1024;

let mesh: TestMesh;

beforeAll(async () => {
  mesh = await TestMesh.start({
    gateway: true,
    routers: 2,
    env: { executor: { LANG: 'C', LC_ALL: 'C' } },
    skills: {
      ...skill(
        'quote',
        {
          input_schema: {
            order_id: 'string',
            amount: 'number',
            city: { type: 'string', default: 'Hangzhou' },
            card: { type: 'string', sensitive: true, required: false, pattern: '^[0-9]+$' },
          },
          output_schema: { total: 'number', city: 'string' },
          errors: { OUT_OF_STOCK: { message: 'None left.', fallback_skill: 'echo' } },
        },
        `({ amount, city }) => {
          if (amount === 0) fail('OUT_OF_STOCK');
          return amount < 0 ? { total: 'private' } : { total: amount, city };
        }`,
      ),
      ...skill('echo', {}, '(input) => input'),
      ...skill('repeat', {}, '({ times }) => "x".repeat(times)'),
      ...skill('whoami', { requires_user: true }, '(_, { user, caller }) => ({ user, caller })'),
      ...skill('payroll', { permissions: ['hr:read'] }, '() => 1'),
      ...skill('patient', { domain: 'slow', timeout_ms: 30_000 }, '() => 1'),
      ...skill('refund', { effect: 'write', approval: 'operator' }, '() => 1'),
      ...skill('echo_python'),
      'echo_python/v1.0.0/run.py': 'def execute(data):\n    return data\n',
      ...skill('repr_python'),
      'repr_python/v1.0.0/run.py': 'def execute(data):\n    return ascii(data)\n',
      ...skill('style_guide'),
      'style_guide/v1.0.0/references/tone.md': 'Be brief.\n',
      'broken/SKILL.md': '---\nname: [\n---\n',
    },
  });
});

afterAll(() => mesh.stop());

async function post(path: string, body: string | Uint8Array, headers: Record<string, string> = {}) {
  const response = await fetch(mesh.httpUrl + path, {
    method: 'POST',
    body,
    headers: { Authorization: `Bearer ${mesh.agentKey}`, ...headers },
  });
  return { status: response.status, reply: (await response.json()) as Reply };
}

describe('a plain NATS client', () => {
  test('gets a checked answer, and finds the call in the audit trail', async () => {
    const reply = await mesh.request('skills.invoke.quote', '{"order_id":"a","amount":5}');
    expect(reply).toMatchObject({
      ok: true,
      output: { total: 5, city: 'Hangzhou' },
      meta: { skill: 'quote', version: '1.0.0', source: 'live', degraded: false, attempts: 1 },
    });

    const { request_id } = reply.meta;
    expect(await mesh.request('skills.receipt', JSON.stringify({ request_id }))).toMatchObject({
      ok: true,
      output: { request_id, outcome: 'ok', caller: { name: 'agent' }, input: { amount: 5 } },
    });
  });

  test.runIf(hasPython).each([
    [
      'keys out of order',
      '{"b":"é\\t\\n","a":1}',
      '{"a":1,"b":"é\\t\\n"}',
      "{'b': '\\xe9\\t\\n', 'a': 1}",
    ],
    ['a duplicate key', '{"a":"unchecked","a":1}', '{"a":1}', "{'a': 1}"],
    ['line breaks and tabs', '{\r\n\t"a":1\n}\n', '{"a":1}', "{'a': 1}"],
    ['a byte order mark', '\uFEFF{"a":1}', '{"a":1}', "{'a': 1}"],
    [
      'an integer written as a fraction',
      '{"a":1.0,"b":1e2}',
      '{"a":1,"b":100}',
      "{'a': 1, 'b': 100}",
    ],
    ['a lone surrogate', '{"a":"\\uD800"}', '{"a":"\\ud800"}', "{'a': '\\ud800'}"],
  ])(
    'that sends %s has the checked value run, recorded and hashed',
    async (_, body, canonical, output) => {
      const reply = await mesh.request('skills.invoke.repr_python', body);
      expect(reply).toMatchObject({ output });

      const input_hash = createHash('sha256').update(canonical).digest('hex');
      expect(await recordsOf(mesh, { request_id: reply.meta.request_id })).toMatchObject([
        { input: JSON.parse(canonical) as unknown, input_hash, output },
      ]);
    },
  );

  test('can send input that looks like a Nest envelope', async () => {
    const input = { id: '1', data: 2, pattern: 'x' };
    const reply = await mesh.request('skills.invoke.echo', JSON.stringify(input));
    expect(reply).toMatchObject({ output: input });
  });

  test('may write header names in any case, and leave the body empty', async () => {
    const headers = { authorization: `bearer ${mesh.agentKey}`, 'on-behalf-of': 'u1' };
    expect(await mesh.request('skills.invoke.whoami', '', headers)).toMatchObject({
      output: { user: 'u1', caller: { name: 'agent' } },
    });
  });
});

describe('the contract', () => {
  test('lets a declared error through intact, whatever the output schema requires', async () => {
    expect(await mesh.agent.invoke('quote', { order_id: 'a', amount: 0 })).toMatchObject({
      error: { code: 'OUT_OF_STOCK', retryable: false, fallback_skill: 'echo' },
    });
  });

  test('withholds output that breaks it', async () => {
    const reply = await mesh.agent.invoke('quote', { order_id: 'a', amount: -1 });
    expect(codeOf(reply)).toBe('INVALID_OUTPUT');
    expect(JSON.stringify(reply)).not.toContain('private');
  });

  test('says which value would pass in place of a number in quotes', async () => {
    const message = expect.stringMatching(/number.*1000/);
    expect(await mesh.agent.invoke('quote', { order_id: 'a', amount: '1000.00' })).toMatchObject({
      error: { code: 'INVALID_INPUT', details: [{ path: '/amount', message }] },
    });
  });

  test.each([
    [{ order_id: 'a', amount: 1, ' city ': 'x' }, /\bcity\b.*\bcity\b/],
    [{ orderId: 'a', amount: 1 }, /orderId.*order_id|order_id.*orderId/],
  ])('suggests the right field for %j', async (input, suggestion) => {
    expect(await mesh.agent.invoke('quote', input)).toMatchObject({
      error: { code: 'INVALID_INPUT', message: expect.stringMatching(suggestion) },
    });
  });

  test('keeps a sensitive field out of the audit trail, valid or not', async () => {
    for (const card of ['4111111111111111', '4111-1111']) {
      const { meta } = await mesh.agent.invoke('quote', { order_id: 'a', amount: 1, card });
      const records = await recordsOf(mesh, { request_id: meta.request_id });
      expect(records).toMatchObject([{ input: { order_id: 'a' }, input_redacted: true }]);
      expect(JSON.stringify(records)).not.toContain(card);
    }
  });

  test('that asks for an approval is not run without one', async () => {
    expect(codeOf(await mesh.agent.invoke('refund'))).toBe('APPROVAL_REQUIRED');
  });

  (hasPython ? test : test.skip)('passes any script through Python under LANG=C', async () => {
    const input = { text: '杭州 🌧️' };
    expect(await mesh.agent.invoke('echo_python', input)).toMatchObject({ output: input });
  });
});

describe('bad input', () => {
  const deep = (levels: number) => `{"a":${'['.repeat(levels - 1)}${']'.repeat(levels - 1)}}`;

  test.each<[string, string, string | Uint8Array, Record<string, string>, string, number]>([
    ['malformed JSON', 'echo', '{"a":', {}, 'BAD_REQUEST', 400],
    ['bytes that are not UTF-8', 'echo', new Uint8Array([34, 255, 34]), {}, 'BAD_REQUEST', 400],
    ['a body over the limit', 'echo', `{"a":"${'x'.repeat(MEBIBYTE)}"}`, {}, 'TOO_LARGE', 413],
    ['a result over the limit', 'repeat', `{"times":${2 * MEBIBYTE}}`, {}, 'TOO_LARGE', 413],
    ['65 levels of nesting', 'echo', deep(65), {}, 'TOO_LARGE', 413],
    ['a 19-digit number', 'echo', '{"id":1234567890123456789}', {}, 'INVALID_INPUT', 422],
    ['a timeout in words', 'echo', '{}', { 'Timeout-Ms': 'soon' }, 'BAD_REQUEST', 400],
    ['a version in words', 'echo', '{}', { 'Skill-Version': 'newest' }, 'BAD_REQUEST', 400],
    [
      'a user of 300 letters',
      'echo',
      '{}',
      { 'On-Behalf-Of': 'u'.repeat(300) },
      'BAD_REQUEST',
      400,
    ],
    ['a key that is none', 'echo', '{}', { Authorization: 'Bearer x' }, 'UNAUTHENTICATED', 401],
    ['no user where one is needed', 'whoami', '{}', {}, 'FORBIDDEN', 403],
    ['an invented skill', 'teleport', '{}', {}, 'SKILL_NOT_FOUND', 404],
  ])('%s gets a typed error over NATS and HTTP', async (_, name, body, headers, code, status) => {
    const sent = { Authorization: `Bearer ${mesh.agentKey}`, ...headers };
    const overNats = await mesh.request(`skills.invoke.${name}`, body, sent);
    const overHttp = await post(`/v1/invoke/${name}`, body, headers);
    expect([codeOf(overNats), codeOf(overHttp.reply), overHttp.status]).toEqual([
      code,
      code,
      status,
    ]);

    const records = await recordsOf(mesh, { request_id: overNats.meta.request_id });
    expect(records).toMatchObject([{ kind: 'reply', skill: name, outcome: code }]);
  });

  test('a call that is refused unread is on the record of its user', async () => {
    await mesh.agent.invoke('echo', { a: 'x'.repeat(MEBIBYTE) }, { user: 'verbose' });
    expect(await recordsOf(mesh, { user: 'verbose' })).toMatchObject([{ outcome: 'TOO_LARGE' }]);
  });

  test('a missing Authorization header is named', async () => {
    for (const subject of ['skills.invoke.echo', 'skills.list', 'skills.keys.list']) {
      expect(await mesh.request(subject, '{', {})).toMatchObject({
        error: { code: 'UNAUTHENTICATED', message: expect.stringContaining('Authorization') },
      });
    }
  });

  test('input at the limits still passes', async () => {
    const full = `{"a":"${'\\"'.repeat((MEBIBYTE - 8) / 2)}"}`;
    expect(codeOf(await mesh.request('skills.invoke.echo', full))).toBe('ok');
    expect(codeOf(await mesh.request('skills.invoke.echo', deep(64)))).toBe('ok');
  });

  test('a control request names each field that is wrong', async () => {
    expect(await mesh.request('skills.list', '{"limit":"5","domian":"x"}')).toMatchObject({
      error: { code: 'BAD_REQUEST', details: [{ path: '/domian' }, { path: '/limit' }] },
    });
  });

  test('the gateway answers in the envelope when a request never reaches the mesh', async () => {
    expect(await post('/v1/nothing', '{}')).toMatchObject({ status: 404, reply: { ok: false } });
    expect(await post('/elsewhere', '{}')).toMatchObject({ status: 404, reply: { ok: false } });
    expect(await post('/v1/invoke/a%20b', '{}')).toMatchObject({
      status: 404,
      reply: { ok: false },
    });
    const tooLarge = await mesh.agent.invoke('echo', { a: 'x'.repeat(9 * MEBIBYTE) });
    expect(codeOf(tooLarge)).toBe('TOO_LARGE');
  });
});

describe('discovery', () => {
  test('suggests a write only for a name that asks for what it does', async () => {
    expect(await mesh.agent.invoke('get_refund')).toMatchObject({ error: { suggestions: [] } });
    expect(await mesh.agent.invoke('refnud')).toMatchObject({ error: { suggestions: ['refund'] } });
    expect(await mesh.agent.invoke('get_quote')).toMatchObject({
      error: { suggestions: ['quote'] },
    });
  });

  test('lists, suggests and describes only what the key may see', async () => {
    const plain = await mesh.clientFor({});
    expect((await plain.list()).map(({ name }) => name)).not.toContain('payroll');
    expect(await plain.invoke('payrol')).toMatchObject({ error: { suggestions: [] } });
    expect(codeOf(await plain.invoke('payroll'))).toBe('FORBIDDEN');
    expect(codeOf(await plain.send('describe', { name: 'payroll' }))).toBe('FORBIDDEN');

    const clerk = await mesh.clientFor({ permissions: ['hr:*'] });
    expect(await clerk.invoke('payrol')).toMatchObject({ error: { suggestions: ['payroll'] } });
    expect(await clerk.describe('payroll')).toMatchObject({ permissions: ['hr:read'] });
    expect(codeOf(await clerk.invoke('payroll'))).toBe('ok');
  });

  test('pages the list under one fingerprint, which a new skill changes', async () => {
    const first = await mesh.agent.request('list', { limit: 2 });
    const second = await mesh.agent.request('list', { limit: 2, after: first.next });
    expect([...first.skills, ...second.skills].map(({ name }) => name)).toEqual([
      'echo',
      'echo_python',
      'patient',
      'payroll',
    ]);
    expect(second.catalog_fingerprint).toBe(first.catalog_fingerprint);

    await mesh.publish(skill('zebra'));
    const later = await mesh.agent.request('list', { limit: 2 });
    expect(later.catalog_fingerprint).not.toBe(first.catalog_fingerprint);
  });

  test("a key's fingerprint stands for what it sees, however that came about", async () => {
    const plain = await mesh.clientFor({});
    const seenBy = async (client = plain) =>
      (await client.request('list', { names: [] })).catalog_fingerprint;
    const [before, ofAll] = [await seenBy(), await seenBy(mesh.agent)];

    await mesh.publish(skill('zoo_keys', { permissions: ['zoo:open'] }));
    expect(await seenBy()).toBe(before);
    expect(await seenBy(mesh.agent)).not.toBe(ofAll);
    expect(await plain.request('list', { names: ['zoo_keys', 'echo', 'echo'] })).toMatchObject({
      skills: [{ name: 'echo' }],
    });

    await mesh.publish(skill('zoo_map'));
    expect(await seenBy()).not.toBe(before);
    await mesh.admin.request('disable', { name: 'zoo_map' });
    expect(await seenBy()).toBe(before);
  });

  test('serves an instruction skill and its files', async () => {
    expect(await mesh.agent.invoke('style_guide')).toMatchObject({
      output: { instructions: expect.stringContaining('How to use style_guide.') },
    });
    const request = { name: 'style_guide', path: 'references/tone.md' };
    expect(await mesh.agent.request('files.read', request)).toMatchObject({ text: 'Be brief.\n' });
    const code = { name: 'echo', path: 'handler.js' };
    expect(codeOf(await mesh.agent.send('files.read', code))).toBe('NOT_FOUND');
  });
});

test('a user is the same user over HTTP and NATS, in any script', async () => {
  const overHttp = await mesh.clientFor(mesh.agentKey, { url: mesh.httpUrl });
  for (const client of [overHttp, mesh.agent]) {
    const reply = await client.invoke('whoami', {}, { user: '用户-1' });
    expect(reply).toMatchObject({ output: { user: '用户-1' } });
  }
});

test('calls that reach the gateway together are each judged by their own key', async () => {
  const callers = await Promise.all(
    ['ann', 'bob'].map(async (name) => ({ name, key: await mesh.keyFor({ name }) })),
  );
  callers.push({ name: 'stranger', key: generateKey() });

  await repeat(90, 30, async (index) => {
    const { name, key } = callers[index % callers.length]!;
    const user = `user-${index}`;
    const headers = { Authorization: `Bearer ${key}`, 'On-Behalf-Of': user };
    expect((await post('/v1/invoke/whoami', '{}', headers)).reply).toMatchObject(
      name === 'stranger'
        ? { error: { code: 'UNAUTHENTICATED' } }
        : { output: { user, caller: { name } } },
    );
  });
});

test('every service has probes and metrics', async () => {
  for (const service of mesh.services) {
    expect((await fetch(`${service.url}/healthz`)).status).toBe(200);
    expect((await fetch(`${service.url}/readyz`)).status).toBe(200);
    expect(await service.metrics()).toContain('process_resident_memory_bytes');
  }
  const scraped = await Promise.all(mesh.replicas('router').map((router) => router.metrics()));
  expect(scraped.join()).toContain('skillbus_invocations_total{skill="quote",version="1.0.0"');
  expect(scraped.join()).not.toContain('teleport');
});

test('a stopped executor is UNAVAILABLE without waiting out the timeout', async () => {
  await mesh.service('executor', 'slow').stop();
  expect(await mesh.agent.invoke('patient')).toMatchObject({
    error: { code: 'UNAVAILABLE', retryable: true },
  });
});

test('after a broker restart, every router sees new skills and versions', async () => {
  await mesh.brokers[0]!.restart('SIGKILL');
  await eventually(() => mesh.publish(skill('newcomer')));
  await mesh.publish(skill('style_guide', { version: '1.1.0' }));

  const [first, second] = mesh.replicas('router');
  await eventually(async () => (await first!.isReady()) && second!.isReady());
  for (let round = 0; round < 20; round++) {
    expect(codeOf(await mesh.agent.invoke('newcomer'))).toBe('ok');
    const pinned = await mesh.admin.invoke('style_guide', {}, { version: '1.1.0' });
    expect(pinned.meta.version).toBe('1.1.0');
  }
  for (const router of [first!, second!]) {
    await eventually(async () => {
      await mesh.agent.invoke('newcomer');
      return (await router.metrics()).includes('skill="newcomer",version="1.0.0",outcome="ok"');
    });
  }
});

test("calls that travel together keep their own key's rights, user and outcome", async () => {
  const stranger = await mesh.keyFor({ permissions: [] });
  const keys = [mesh.agentKey, stranger, `${stranger}x`];
  // As in the gateway, where one connection carries the calls of many keys.
  const inbox = inboxPrefixOf(keyIdOf(mesh.agentKey)!);
  const channel = new NatsChannel(mesh.nats, new Requester(mesh.nats, inbox));
  const mixed = await Promise.all(
    keys.map((key) => new Skillbus(channel, key, 0).invoke('payroll')),
  );
  expect(mixed.map(codeOf)).toEqual(['ok', 'FORBIDDEN', 'UNAUTHENTICATED']);

  // Enough of them for the routers to batch their runs too.
  const replies = await repeat(2000, 64, (index) =>
    mesh.agent.invoke('whoami', {}, { user: `用户 ${index}` }),
  );
  const users = replies.map((reply) => reply.ok && (reply.output as { user: string }).user);
  expect(users).toEqual(replies.map((_, index) => `用户 ${index}`));
  expect(new Set(replies.map(({ meta }) => meta.request_id)).size).toBe(2000);
});
