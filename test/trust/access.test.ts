import { get } from 'node:http';
import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import type { Skillbus } from '#client';
import { generateKey } from '#protocol';
import {
  eventually,
  type MockUpstream,
  runCli,
  startUpstream,
  TestMesh,
} from '../support/index.js';
import { codeOf, recordsOf, repeat, skill, tally } from '../support/skill.js';

let mesh: TestMesh;
let upstream: MockUpstream;
let caller: Skillbus;
let verdict: (question: { user?: string }) => object | undefined;

const paths = () => upstream.requests.map(({ url }) => url);

function served(name: string, keys: Record<string, unknown> = {}) {
  const http = { method: 'POST', url: `${upstream.url}/${name}` };
  return skill(name, { retries: 0, http, ...keys });
}

beforeAll(async () => {
  upstream = await startUpstream(({ url, body }, response) => {
    const answer = url === '/may_see' ? verdict(JSON.parse(body) as object) : { done: true };
    return answer && url !== '/down' ? answer : response.writeHead(500).end();
  });
  const secret = { type: 'string', sensitive: true, required: false };
  mesh = await TestMesh.start({
    gateway: true,
    env: { gateway: { SKILLBUS_GATEWAY_HOSTS: 'skills.example.test' } },
    skills: {
      ...served('order', { cache: { ttl: '1h', scope: 'shared' }, input_schema: { secret } }),
      ...served('may_see', { permissions: ['guard'], fallback: { value: { allow: true } } }),
      ...served('narrow', { input_schema: { user: 'string' } }),
      ...served('pay', { effect: 'write' }),
      ...skill('slow', { mode: 'job', steps: [{ skill: 'order' }] }),
      ...served('salaries', { permissions: ['payroll'] }),
      ...served('down', { fallback: { skill: 'salaries' } }),
    },
  });
  caller = await mesh.clientFor({ name: 'assistant' });
});

afterAll(async () => {
  await mesh.stop();
  await upstream.close();
});

beforeEach(() => {
  upstream.requests.length = 0;
});

describe('permissions', () => {
  test('a permitted skill does not fall back to one that the caller may not call', async () => {
    expect(codeOf(await caller.invoke('down'))).toBe('SKILL_FAILED');
    expect(paths()).toEqual(['/down']);
    expect(await mesh.agent.invoke('down')).toMatchObject({ ok: true, meta: { degraded: true } });
  });

  test('a skill that a key may not call is absent from its list and its suggestions', async () => {
    const seenBy = async (client: Skillbus) =>
      JSON.stringify([await client.list(), await client.invoke('salariez')]);
    expect(await seenBy(caller)).not.toContain('salaries');
    expect((await seenBy(mesh.agent)).match(/"salaries"/g)).toHaveLength(2);
  });
});

describe("an agent's key with domains", () => {
  let key: string;
  let limited: Skillbus;

  beforeAll(async () => {
    await mesh.publish({
      ...skill('greet', { domain: 'desk' }),
      ...skill('greet_and_order', { domain: 'desk', steps: [{ skill: 'order' }] }),
    });
    key = await mesh.keyFor({ domains: ['desk'], permissions: ['*'], unattended: true });
    limited = await mesh.clientFor(key);
  });

  test('calls only their skills, directly or through a pipeline', async () => {
    expect(codeOf(await limited.invoke('greet'))).toBe('ok');
    for (const name of ['pay', 'greet_and_order']) {
      expect(await limited.invoke(name)).toMatchObject({
        error: {
          code: 'FORBIDDEN',
          message: expect.stringContaining('limited to the skills of desk'),
        },
      });
    }
    expect(paths()).toEqual([]);
  });

  test("does not fall back to another domain's skill", async () => {
    await mesh.publish({
      ...served('spare'),
      ...served('undeployed', { domain: 'desk', fallback: { skill: 'spare' } }),
    });
    expect(codeOf(await limited.invoke('undeployed'))).toBe('UNAVAILABLE');
    expect(paths()).toEqual([]);
    expect(codeOf(await caller.invoke('undeployed'))).toBe('ok');
  });

  test('finds no other skill in its list, a search, a suggestion or over MCP', async () => {
    const tools = await fetch(`${mesh.httpUrl}/mcp`, {
      method: 'POST',
      headers: {
        Authorization: `Bearer ${key}`,
        Accept: 'application/json, text/event-stream',
        'Content-Type': 'application/json',
      },
      body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/list' }),
    });
    const seen = JSON.stringify([
      await tools.text(),
      await limited.list(),
      await limited.request('search', { query: 'Does salaries' }),
      await limited.invoke('salariez'),
    ]);
    expect(seen).toContain('greet');
    expect(seen).not.toContain('salaries');
    expect(codeOf(await limited.send('describe', { name: 'salaries' }))).toBe('FORBIDDEN');
  });

  test("is judged by a guard of another domain's", async () => {
    verdict = () => ({ allow: true });
    await mesh.admin.request('guards.set', { domain: 'desk', skill: 'may_see' });
    await limited.list();
    const reply = await limited.invoke('greet');
    await mesh.admin.request('guards.set', { domain: 'desk' });
    expect([codeOf(reply), paths()]).toEqual(['ok', ['/may_see']]);
  });

  test('is the only kind of key whose calls they limit', async () => {
    const publisher = await mesh.clientFor({ roles: ['agent', 'publisher'], domains: ['desk'] });
    expect(codeOf(await publisher.invoke('narrow', { user: 'a' }))).toBe('ok');
  });
});

describe('keys', () => {
  const outcomeWith = async (key: string) =>
    codeOf(await mesh.request('skills.list', '', { Authorization: `Bearer ${key}` }));

  test('expire, at the broker too', async () => {
    const lasting = await mesh.keyFor({ expires_in_ms: 3_600_000 });
    const brief = await mesh.keyFor({ expires_in_ms: 1 });
    await eventually(async () => (await outcomeWith(brief)) === 'UNAUTHENTICATED');
    await expect(mesh.clientFor(brief)).rejects.toMatchObject({ code: 'UNAUTHENTICATED' });
    expect(await outcomeWith(lasting)).toBe('ok');
  });

  test('rotate to one of the same caller, whose receipts and writes carry over', async () => {
    const old = await mesh.keyFor({ name: 'rotating', unattended: true, expires_in_ms: 9e9 });
    const first = await (await mesh.clientFor(old)).invoke('pay', {}, { idempotencyKey: 'k' });
    const rotated = await mesh.admin.request('keys.rotate', { key: 'rotating' });
    expect(Date.parse(rotated.expires_at!) - Date.parse(rotated.created_at)).toBe(9e9);

    const next = await mesh.clientFor(rotated.key);
    const again = await next.invoke('pay', {}, { idempotencyKey: 'k' });
    expect(again.meta.repeat_of).toBe(first.meta.request_id);
    expect(await next.receipt(first.meta.request_id)).toMatchObject({ outcome: 'ok' });
    expect(await outcomeWith(old)).toBe('ok');
    expect(codeOf(await mesh.admin.send('keys.rotate', { key: old }))).toBe('CONFLICT');

    const last = await mesh.admin.request('keys.rotate', { key: 'rotating', grace_ms: 0 });
    await eventually(async () => (await outcomeWith(rotated.key)) === 'UNAUTHENTICATED');
    expect(await outcomeWith(last.key)).toBe('ok');

    const { keys } = await mesh.admin.request('keys.revoke', { key: 'rotating' });
    expect(keys).toHaveLength(3);
    await eventually(async () => (await outcomeWith(old)) === 'UNAUTHENTICATED');
  });

  test('of another environment are refused', async () => {
    const staging = await TestMesh.start({ audit: false });
    try {
      for (const key of [staging.adminKey, staging.agentKey]) {
        expect(await outcomeWith(key)).toBe('UNAUTHENTICATED');
      }
    } finally {
      await staging.stop();
    }
  });

  test('that are unknown cannot fill the audit trail, nor crowd out the known', async () => {
    const headers = { Authorization: `Bearer ${generateKey()}` };
    const replies = await repeat(300, 20, () => mesh.request('skills.invoke.flood', '{}', headers));
    expect(tally(replies)).toEqual({ UNAUTHENTICATED: 300 });
    expect(replies.filter(({ meta }) => meta.recorded === false)).toHaveLength(200);

    const { meta } = await caller.invoke('flood');
    await caller.receipt(meta.request_id);
    expect(await recordsOf(mesh, { skill: 'flood', limit: 1000 })).toHaveLength(101);
  });
});

describe('the gateway', () => {
  const statusWith = (headers: Record<string, string>, path = '/metrics') =>
    new Promise((resolve, reject) => {
      get(mesh.httpUrl + path, { headers }, (response) => resolve(response.resume().statusCode)).on(
        'error',
        reject,
      );
    });

  test('answers only under its own names, except to probes', async () => {
    expect(await statusWith({ Host: 'skills.example.test' })).toBe(200);
    expect(await statusWith({ Host: 'other.example.test' })).toBe(403);
    expect(await statusWith({ Host: 'other.example.test' }, '/v1/list')).toBe(403);
    expect(await statusWith({ Host: 'other.example.test' }, '/readyz')).toBe(200);
  });

  test("runs no call from another site's page, even with a key", async () => {
    const from = (Origin: string) =>
      fetch(`${mesh.httpUrl}/v1/invoke/pay`, {
        method: 'POST',
        headers: { Origin, Authorization: `Bearer ${mesh.agentKey}` },
      });
    expect(await (await from('https://other.example.test')).json()).toMatchObject({
      error: { code: 'FORBIDDEN' },
    });
    expect(paths()).toEqual([]);
    expect((await from(mesh.httpUrl)).status).toBe(200);
  });
});

describe('a guard', () => {
  const setGuard = (skill?: string, domain = 'default') =>
    mesh.admin.send('guards.set', { domain, skill });

  test('is named only by an admin, for a known domain, and must be fit', async () => {
    const publisher = await mesh.clientFor({ roles: ['publisher'], domains: ['*'] });
    const refused = [
      await publisher.send('guards.set', { domain: 'default', skill: 'may_see' }),
      await setGuard('may_see', 'defualt'),
      await setGuard('nobody'),
      await setGuard('pay'),
      await setGuard('narrow'),
      await setGuard('slow'),
    ];
    expect(refused.map(codeOf)).toEqual([
      'FORBIDDEN',
      'NOT_FOUND',
      'SKILL_NOT_FOUND',
      'CONFLICT',
      'CONFLICT',
      'CONFLICT',
    ]);

    const env = { SKILLBUS_URL: mesh.natsUrl, SKILLBUS_KEY: mesh.adminKey };
    const { stdout } = await runCli(['guards', 'set', 'default', 'may_see'], { env });
    expect(stdout).toBe('default is guarded by may_see.\n');
    // Listing makes the router confirm its catalog.
    await caller.list();
  });

  test('is asked before each call, and before the cache', async () => {
    verdict = ({ user }) => ({ allow: user === 'owner', reason: 'It is not your order.' });
    const input = { secret: 'hidden' };
    expect(codeOf(await caller.invoke('order', input, { user: 'owner' }))).toBe('ok');
    expect(await caller.invoke('order', input, { user: 'other' })).toMatchObject({
      error: { code: 'FORBIDDEN', message: expect.stringContaining('It is not your order.') },
    });
    expect(paths()).toEqual(['/may_see', '/order', '/may_see']);
    expect(JSON.parse(upstream.requests[0]!.body)).toEqual({
      skill: 'order',
      version: '1.0.0',
      effect: 'read',
      caller: 'assistant',
      user: 'owner',
      input: { secret: '[redacted]' },
    });
    expect(codeOf(await caller.invoke('may_see'))).toBe('FORBIDDEN');
  });

  test.each([[undefined], [{}], [{ allow: 'true' }]])(
    'stops the call when it answers %j, whatever its fallback says',
    async (answer) => {
      verdict = () => answer;
      expect(codeOf(await mesh.agent.invoke('pay'))).toBe('UNAVAILABLE');
      expect(paths()).toEqual(['/may_see']);
    },
  );

  test('cannot be retired in passing, and stops calls while disabled until it is removed', async () => {
    expect(await mesh.admin.send('retire', { name: 'may_see' })).toMatchObject({
      error: { code: 'CONFLICT', message: expect.stringContaining('guards the domain default') },
    });
    verdict = () => ({ allow: true });
    const env = { SKILLBUS_URL: mesh.natsUrl, SKILLBUS_KEY: mesh.adminKey };
    const { stderr } = await runCli(['disable', 'may_see'], { env });
    expect(stderr).toContain('guards the domain default, so no call there runs');
    await eventually(async () => codeOf(await caller.invoke('order')) === 'UNAVAILABLE');

    expect(await setGuard()).toMatchObject({ output: { guards: [] } });
    await eventually(async () => (await caller.invoke('order')).ok);
  });
});
