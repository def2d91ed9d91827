import { randomBytes } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { jetstreamManager, type StreamAPI } from '@nats-io/jetstream';
import { Kvm } from '@nats-io/kv';
import type { Skillbus } from '#client';
import { HEADERS, MEBIBYTE, type Reply, type StoreName } from '#protocol';
import { newId } from '#service-kit';
import {
  eventually,
  type MockUpstream,
  sourcesOf,
  startUpstream,
  TestMesh,
} from '../support/index.js';
import { codeOf, repeat, skill } from '../support/skill.js';

const LIMITS = { catalog: 1, files: 1, approvals: 1, writes: 4, audit: 16, notices: 16 };

let mesh: TestMesh;
let upstream: MockUpstream;
let streams: StreamAPI;

const messageOf = (reply: Reply<unknown>) => (reply.ok ? '' : reply.error.message);

async function statusOf(name: StoreName) {
  const { stores } = await mesh.admin.request('status', {});
  return stores!.find(({ store }) => store === name)!;
}

/** The first reply that is not ok. */
async function untilRefused(call: (index: number) => Promise<Reply<unknown>>) {
  for (let index = 0; index < 2000; index++) {
    const reply = await call(index);
    if (!reply.ok) return reply;
  }
  throw new Error('Nothing was refused.');
}

beforeAll(async () => {
  upstream = await startUpstream(({ body }) => {
    const { size = 0 } = JSON.parse(body || '{}') as { size?: number };
    return { text: 'x'.repeat(size) };
  });
  const http = { method: 'POST', url: upstream.url };
  const bytes = (store: keyof typeof LIMITS) => String(LIMITS[store] * MEBIBYTE);
  mesh = await TestMesh.start({
    skills: {
      ...skill('look', { http }),
      ...skill('pay', { http, effect: 'write', timeout_ms: 3000 }),
      ...skill('payout', { http, effect: 'write', approval: 'operator' }),
    },
    env: {
      all: { SKILLBUS_AUDIT_STREAM_BYTES: bytes('audit') },
      router: { SKILLBUS_WRITE_PARTITIONS: '2' },
      registry: {
        SKILLBUS_CATALOG_BYTES: bytes('catalog'),
        SKILLBUS_FILES_BYTES: bytes('files'),
        SKILLBUS_APPROVALS_BYTES: bytes('approvals'),
        SKILLBUS_WRITES_BYTES: bytes('writes'),
      },
    },
  });
  ({ streams } = await jetstreamManager(mesh.inside));
});

afterAll(async () => {
  await mesh.stop();
  await upstream.close();
});

test('every store on the broker but the queue of jobs has a limit, which is a metric', async () => {
  await eventually(async () => {
    for await (const { config } of streams.list()) {
      // The broker allows timers only in a stream that, given a limit, would drop the oldest.
      if (config.name === 'SKILLBUS_JOBS') expect(config.max_bytes).toBe(-1);
      else {
        expect(config).toMatchObject({ discard: 'new' });
        expect(config.max_bytes).toBeGreaterThan(0);
      }
    }
    return true;
  });
  const metrics = await mesh.service('router').metrics();
  for (const [store, mebibytes] of Object.entries(LIMITS)) {
    expect(metrics).toContain(
      `skillbus_store_limit_bytes{store="${store}"} ${mebibytes * MEBIBYTE}\n`,
    );
  }
});

test("one caller's approvals leave room for another's", async () => {
  const noisy = await mesh.clientFor({ unattended: true });
  const text = 'x'.repeat(30_000);

  const codes = await repeat(40, 1, async (n) => codeOf(await noisy.invoke('payout', { n, text })));

  expect([codes[0], codes.at(-1)]).toEqual(['APPROVAL_REQUIRED', 'RATE_LIMITED']);
  expect(codeOf(await mesh.agent.invoke('payout'))).toBe('APPROVAL_REQUIRED');
});

describe('the claims', () => {
  const pay = (caller: Skillbus, row: string, size = 0) =>
    caller.invoke('pay', { row, size }, { idempotencyKey: row });
  const runsOf = (row: string) => upstream.requests.filter(({ body }) => body.includes(`"${row}"`));
  const newCaller = () => mesh.clientFor({ unattended: true });
  let noisy: Skillbus;

  test('of one caller leave room for the others, and its repeats are still answered', async () => {
    noisy = await newCaller();
    const refused = await untilRefused((index) => pay(noisy, `noisy${index}`, 20_000));

    expect(codeOf(refused)).toBe('RATE_LIMITED');
    expect(messageOf(refused)).toMatch(/whole share.*"writes".*SKILLBUS_WRITES_BYTES/);
    expect((await statusOf('writes')).bytes).toBeGreaterThan(0.5 * LIMITS.writes * MEBIBYTE);
    expect(codeOf(await pay(mesh.agent, 'quiet'))).toBe('ok');
    expect(codeOf(await noisy.invoke('look'))).toBe('ok');
    expect((await pay(noisy, 'noisy0', 20_000)).meta.repeat_of).toBeDefined();
    expect(runsOf('noisy0')).toHaveLength(1);
  });

  test('of that caller are remembered by a new router', async () => {
    await mesh.service('router').restart();
    const before = upstream.requests.length;

    const refused = await untilRefused((index) => pay(noisy, `again${index}`, 20_000));

    expect(codeOf(refused)).toBe('RATE_LIMITED');
    // It learns the limit with the first write, and the caller's count with the next.
    expect(upstream.requests.length - before).toBeLessThan(8);
    expect(codeOf(await pay(mesh.agent, 'quiet again'))).toBe('ok');
  });

  test('are all kept when a burst fills their store, and no write runs twice', async () => {
    const caller = await newCaller();
    const burst = () => repeat(12, 12, (index) => pay(caller, `burst${index}`, 300_000));
    const firsts = await burst();

    const repeats = await burst();

    const ran = firsts.flatMap((reply, index) => (reply.ok ? index : []));
    expect(ran.map((index) => runsOf(`burst${index}`).length)).toEqual(ran.map(() => 1));
    // Some outcomes did not fit, and their claims go on saying that the write began.
    expect(ran.some((index) => !repeats[index]!.ok)).toBe(true);
    expect((await pay(noisy, 'noisy0', 20_000)).meta.repeat_of).toBeDefined();
  });

  test("refuse every new write when the store is full, a model's too, and say why", async () => {
    const claims = await new Kvm(mesh.inside).open('skillbus_writes');
    const fill = (index: number) => claims.put(`of2.filler${index}`, randomBytes(10_000));
    await expect(repeat(200, 1, fill)).rejects.toThrow('maximum bytes');
    const full = /"writes" is full \(4 MiB\).*SKILLBUS_WRITES_BYTES/;

    await eventually(async () => full.test(messageOf(await pay(mesh.agent, newId()))));
    const headers = { Authorization: `Bearer ${mesh.agentKey}`, [HEADERS.toolCallId]: 'call-1' };
    expect(messageOf(await mesh.request('skills.invoke.pay', '{}', headers))).toMatch(full);
    expect((await pay(mesh.agent, 'quiet')).meta.repeat_of).toBeDefined();
  });
});

describe('a full audit stream', () => {
  test('is named by refusals and by readiness, which returns with no call', async () => {
    const router = mesh.service('router');
    await mesh.service('audit').stop();
    for (const size of [500_000, 10_000, 0]) {
      await untilRefused(() => mesh.request('skills.invoke.look', JSON.stringify({ size })));
    }

    await eventually(async () => {
      const reply = await mesh.request('skills.invoke.pay', '{}');
      expect(messageOf(reply)).toMatch(/audit stream is full.*did not run/);
      expect(await router.metrics()).toContain('skillbus_audit_writable 0');
      return !(await router.isReady());
    });

    await mesh.service('audit').restart();
    await eventually(() => router.isReady());
    const { records } = await mesh.admin.request('audit.query', { kinds: ['admin'] });
    expect(records[0]).toMatchObject({ action: 'audit.gap' });
  });
});

describe("the registry's stores", () => {
  const publish = async (name: string, keys = {}, file = new Uint8Array()) => {
    const files = { ...skill(name, keys), [`${name}/v1.0.0/data.bin`]: file };
    return mesh.admin.send('publish', { source: (await sourcesOf(files))[0]! });
  };

  test('refuse a file that does not fit, and name the setting', async () => {
    const refused = await untilRefused((n) => publish(`file${n}`, {}, randomBytes(300_000)));
    expect(messageOf(refused)).toMatch(/"files" is full \(1 MiB\).*SKILLBUS_FILES_BYTES/);
  });

  test('get a limit above what an earlier release has put in them, and lose nothing', async () => {
    const registry = mesh.service('registry');
    await registry.stop();
    await streams.update('KV_skillbus_files', { max_bytes: -1 });
    const files = await new Kvm(mesh.inside).open('skillbus_files');
    await repeat(5, 1, (index) => files.put(`old${index}`, randomBytes(MEBIBYTE)));
    const { state } = await streams.info('KV_skillbus_files');

    await registry.restart();

    const limit = await eventually(async () => (await statusOf('files')).limit_bytes);
    expect(limit).toBe(2 * state.bytes);
    expect((await streams.info('KV_skillbus_files')).state).toEqual(state);
  });

  test('refuse a new key when the catalog is full, but still revoke one', async () => {
    const permissions = Array.from({ length: 100 }, (_, index) => `${'p'.repeat(60)}:${index}`);
    const create = (name: string) => mesh.admin.send('keys.create', { name, permissions });
    const refused = await untilRefused((index) => create(`key${index}`));

    expect(messageOf(refused)).toMatch(/"catalog" is full.*SKILLBUS_CATALOG_BYTES/);
    for (let index = 0; index < 100; index++) {
      expect(codeOf(await mesh.admin.send('keys.revoke', { key: `key${index}` }))).toBe('ok');
    }
  });

  test('grow with their setting, and never shrink', async () => {
    await mesh.service('registry').restart('SIGTERM', {
      SKILLBUS_CATALOG_BYTES: String(2 * MEBIBYTE),
      SKILLBUS_WRITES_BYTES: String(MEBIBYTE),
    });
    await eventually(async () => (await statusOf('catalog')).limit_bytes === 2 * MEBIBYTE);
    await mesh.service('registry').stop();

    expect(await statusOf('writes')).toMatchObject({ limit_bytes: LIMITS.writes * MEBIBYTE });
  });
});
