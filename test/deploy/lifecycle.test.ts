import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { request } from 'undici';
import type { Skillbus } from '#client';
import type { LineStatus, Reply } from '#protocol';
import { eventually, removeFolder, temporaryFolder, writeFiles } from '../support/index.js';
import { versionsIn } from '../support/releases.js';
import { repeat, skill, tally, underLoad } from '../support/skill.js';
import type { Values } from './support/helm.js';
import { type Image, skillbusImage } from './support/images.js';
import { Release } from './support/release.js';
import { componentOf } from './support/resources.js';

// One release's life, in order: each test starts where the one before it ended.
vi.setConfig({ testTimeout: 400_000, hookTimeout: 400_000 });

const HANDLERS = {
  '1.0.0': '(input, { secrets, variables }) => [secrets.TOKEN.length, variables.GREETING]',
  '1.1.0': '() => 1',
  '1.2.0': '() => fail("oops")',
  '1.3.0': '() => 3',
};
const GREETING = 'costs $$5, says $(SKILLBUS_DOMAIN): "hi"';

let release: Release;
let folder: string;
let admin: Skillbus;
let agentKey: string;
let notes: string;

function values(tag: string, canary?: Values, otherDomains: Values = {}): Values {
  const orders = {
    image: { repository: 'orders-skills', tag },
    existingSecret: 'orders-secrets',
    variables: { GREETING },
    replicas: 2,
    canary: canary && { replicas: 1, ...canary },
  };
  return {
    defaults: { replicas: 1 },
    registry: { extraEnv: { SKILLBUS_EXECUTOR_GRACE_MS: '3000' } },
    domains: { orders, ...otherDomains },
    ingress: { enabled: true, hosts: ['skills.example.com'] },
    test: { skill: 'look' },
  };
}

async function buildImages(): Promise<Record<string, Image>> {
  const images: Record<string, Image> = {};
  for (const [version, handler] of Object.entries(HANDLERS)) {
    // A low floor takes fewer calls to show, which keeps the steps short.
    const keys = { version, domain: 'orders', rollout: { floors: [90] } };
    const needs = { secrets: ['TOKEN'], variables: ['GREETING'] };
    await writeFiles(join(folder, version), {
      ...skill('look', { ...keys, ...needs }, handler),
      ...skill('save', { ...keys, effect: 'write' }, '() => 1'),
    });
    images[`orders-skills:${version}`] = skillbusImage({ skills: join(folder, version) });
  }
  await writeFiles(join(folder, 'reports'), {
    ...skill('count', { domain: 'reports' }),
    'count/v1.0.0/run.py': 'def execute(input):\n    return "from Python"\n',
  });
  images['reports-skills:1'] = skillbusImage({ skills: join(folder, 'reports') });
  return images;
}

const look = () => release.call(agentKey, 'look');
const podNames = () => release.kubelet.pods().map(({ pod }) => pod.metadata.uid);

async function line(): Promise<LineStatus> {
  return (await admin.request('rollout.status', { name: 'look' })).lines[0]!;
}

function becomes(version: string, state: string): Promise<unknown> {
  const isSo = async () =>
    (await line()).versions.some((each) => each.version === version && each.state === state);
  return eventually(isSo, { intervalMs: 250, timeoutMs: 90_000 });
}

/** Runs the steps under reads and writes that are never resent. None may fail. */
async function withoutFailure(steps: () => Promise<unknown>): Promise<void> {
  // Paced, since a flood would take the processor from the pods that are starting.
  const call = (n: number) => sleep(20).then(() => release.call(agentKey, n % 3 ? 'look' : 'save'));
  const replies = await underLoad(2, call, steps);
  expect(replies.length).toBeGreaterThan(20);
  expect(tally(replies)).toEqual({ ok: replies.length });
}

async function versionsServing(calls = 100): Promise<Record<string, number>> {
  return versionsIn(await repeat(calls, 8, look));
}

beforeAll(async () => {
  folder = await temporaryFolder();
  release = await Release.prepare(await buildImages());
  await release.plane.createSecret('orders-secrets', { TOKEN: 'twelve-chars' });
  notes = await release.deploy(values('1.0.0'));
  admin = await release.clientFor(await release.adminKey());
  agentKey = (await admin.request('keys.create', { name: 'agent', unattended: true })).key;
});

afterAll(async () => {
  await release.stop();
  await removeFolder(folder);
});

test("a new install serves a call, with the domain's secret and its variable as written", async () => {
  expect(release.kubelet.pods('nats')).toHaveLength(3);
  expect(notes).toContain("get secret skillbus-credentials -o jsonpath='{.data.admin-key}'");
  const reply = await look();
  expect(reply).toMatchObject({ ok: true, output: [12, GREETING] });
  await eventually(() => admin.request('receipt', { request_id: reply.meta.request_id }));
});

test("the gateway answers under its Service's and its Ingress's names, and no other", async () => {
  const isServedAs = async (host: string) => {
    const headers = { host, authorization: `Bearer ${agentKey}` };
    const url = `${release.gatewayUrl}/v1/invoke/look`;
    const { body } = await request(url, { method: 'POST', headers, body: '{}' });
    return ((await body.json()) as Reply).ok;
  };
  const service = ['skillbus-gateway:8080', 'skillbus-gateway.agents.svc.cluster.local:8080'];
  for (const host of [...service, 'skills.example.com']) expect(await isServedAs(host)).toBe(true);
  expect(await isServedAs('other.example.com')).toBe(false);
});

test('the gateway serves its metrics on their own port, and not to agents', async () => {
  const url = new URL('/metrics', release.gatewayUrl);
  expect((await fetch(url)).status).toBe(404);
  url.port = '9090';
  expect(await (await fetch(url)).text()).toContain(
    'skillbus_service_ready{component="gateway"} 1',
  );
});

test('helm test examines the mesh and calls a skill', async () => {
  await release.test();
  const logs = release.kubelet.pods('test').map(({ logs }) => logs);
  expect(logs).toEqual([expect.stringContaining('version 1.0.0'), expect.stringMatching(/router/)]);
});

test('a weight of 20 is a fifth of the calls, though the canary is a third of the pods', async () => {
  const before = podNames();
  const canary = { image: { tag: '1.1.0' }, weight: 20 };
  await withoutFailure(() => release.deploy(values('1.0.0', canary)));
  expect(podNames()).toEqual([...before, expect.any(String)]);

  const served = await versionsServing(2000);
  expect(served['1.0.0']! + served['1.1.0']!).toBe(2000);
  // Five standard deviations on either side of 400.
  expect(served['1.1.0']).toBeGreaterThan(310);
  expect(served['1.1.0']).toBeLessThan(490);
});

test('the same values again change no credential, no pod and no rollout', async () => {
  const state = async () => ({
    credentials: await release.plane.secret('skillbus-credentials'),
    pods: podNames(),
    decisions: (await line()).decisions,
  });
  const before = await state();
  await release.deploy(values('1.0.0', { image: { tag: '1.1.0' }, weight: 20 }));
  expect(await state()).toEqual(before);
});

test('a new weight takes effect', async () => {
  const canary = { image: { tag: '1.1.0' }, weight: 100 };
  await withoutFailure(() => release.deploy(values('1.0.0', canary)));
  expect(await versionsServing()).toEqual({ '1.1.0': 100 });
});

test('removing the canary returns its traffic without a failed call', async () => {
  await withoutFailure(async () => {
    await release.deploy({}, '--reuse-values', '--set=domains.orders.canary.enabled=false');
    await becomes('1.1.0', 'staged');
  });
  expect(release.kubelet.pods('canary-orders')).toEqual([]);
  expect(await versionsServing()).toEqual({ '1.0.0': 100 });
});

test('a plain image upgrade and helm rollback fail no call', async () => {
  await withoutFailure(() => release.deploy(values('1.1.0')));
  expect(await versionsServing()).toEqual({ '1.1.0': 100 });
  await becomes('1.1.0', 'live');

  await withoutFailure(() => release.rollBack());
  expect(await versionsServing()).toEqual({ '1.0.0': 100 });
  await becomes('1.0.0', 'live');
});

test('a bad canary takes itself out, and no later upgrade revives it', async () => {
  const canary = { image: { tag: '1.2.0' }, weight: 20 };
  await withoutFailure(async () => {
    await release.deploy(values('1.0.0', canary));
    await becomes('1.2.0', 'rolled_back');
  });
  await release.deploy(values('1.0.0', canary));
  await release.deploy(values('1.0.0', { ...canary, weight: 50 }));
  expect((await line()).rollout).toBeUndefined();
  expect(await versionsServing()).toEqual({ '1.0.0': 100 });
});

test('steps promote a good canary, whose image then becomes the stable one', async () => {
  const canary = { image: { tag: '1.3.0' }, steps: [50, 100], holdSeconds: 1 };
  await withoutFailure(async () => {
    await release.deploy(values('1.0.0', canary));
    await becomes('1.3.0', 'live');
  });
  await withoutFailure(() => release.deploy(values('1.3.0', canary)));
  await withoutFailure(() => release.deploy(values('1.3.0')));
  expect(await versionsServing()).toEqual({ '1.3.0': 100 });
});

test('new domains restart the brokers alone, which loses no call that is not in flight', async () => {
  const others = () => release.kubelet.pods().filter(({ pod }) => !pod.spec.subdomain);
  const [brokers, before] = [release.kubelet.pods('nats'), others()];
  const credentials = await release.plane.secret('skillbus-credentials');
  const agent = await release.clientFor(agentKey);
  const shipping = { skillsDir: '/opt/skillbus/examples/bad-release/v1.0.0' };
  const reports = { image: { repository: 'reports-skills', tag: '1' }, trusted: true };

  const replies = await underLoad(
    2,
    () => agent.invoke('look'),
    () => release.deploy(values('1.3.0', undefined, { shipping, reports })),
  );
  // Each of three brokers may close on the gateway, the router and the executor of two calls.
  const errors = replies.flatMap((reply) => (reply.ok ? [] : reply.error));
  expect(errors.length).toBeLessThanOrEqual(3 * 3 * 2);
  expect(errors.filter(({ retryable }) => !retryable)).toEqual([]);
  expect(replies.length).toBeGreaterThan(200);
  expect(brokers.map(({ exit }) => exit?.code)).toEqual([0, 0, 0]);
  expect(others().slice(0, -2)).toEqual(before);
  expect(await release.plane.secret('skillbus-credentials')).toMatchObject(credentials);
  const quote = await agent.invoke('quote_shipping', { country: 'DE', grams: 1200 });
  expect(quote).toMatchObject({ output: { price_cents: 650 } });
  expect(await agent.invoke('count')).toMatchObject({ output: 'from Python' });
});

test('a second install finds the keys and releases of the first', async () => {
  const meshKey = await release.plane.secret('skillbus-mesh-key');
  await release.plane.helm(['uninstall', 'skillbus', '--wait']);
  const isGone = async () =>
    (await release.plane.list('pods')).every((pod) => componentOf(pod) === 'test');
  await eventually(isGone, { timeoutMs: 90_000, intervalMs: 500 });
  await release.deploy(values('1.3.0'));
  expect(await look()).toMatchObject({ ok: true, meta: { version: '1.3.0' } });
  await eventually(() => release.kubelet.pods('mesh-key').at(-1)?.logs.includes('left as it is'));
  expect(await release.plane.secret('skillbus-mesh-key')).toEqual(meshKey);
});
