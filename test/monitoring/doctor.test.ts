import { afterAll, beforeAll, expect, test } from 'vitest';
import type { Finding } from '../../cli/src/doctor/finding.js';
import { eventually, runCli, TestMesh } from '../support/index.js';
import { repeat, skill } from '../support/skill.js';

let mesh: TestMesh;

async function doctor(url = mesh.httpUrl, key = mesh.adminKey) {
  const env = { SKILLBUS_URL: url, SKILLBUS_KEY: key };
  const { code, stdout } = await runCli(['doctor', '--json'], { env });
  const { findings } = JSON.parse(stdout) as { findings: Finding[] };
  const components = (state: Finding['state']) =>
    findings.filter((finding) => finding.state === state).map(({ component }) => component);
  return { code, ok: components('ok'), failing: components('failing') };
}

beforeAll(async () => {
  mesh = await TestMesh.start({
    gateway: true,
    routers: 2,
    skills: {
      ...skill('quote', { domain: 'orders' }, '() => 1'),
      ...skill('broken', { domain: 'billing', retries: 0 }, '() => fail("BOOM")'),
      ...skill('guide', { domain: 'manuals' }),
    },
    domains: ['orders', 'billing'],
  });
});

afterAll(() => mesh.stop());

// Each test leaves its damage in place, so the later ones show several faults at once.

test('passes a healthy mesh, over HTTP and over NATS', async () => {
  await mesh.publish(skill('guide', { domain: 'manuals' }));
  const inner = ['broker', 'router', 'registry', 'audit', 'mesh key', 'audit lag', 'stores'];
  const ok = [...inner, 'executor billing', 'executor orders', 'breakers'];

  expect(await doctor()).toEqual({ code: 0, ok: ['gateway', ...ok], failing: [] });
  expect(await doctor(mesh.natsUrl)).toEqual({ code: 0, ok, failing: [] });
});

test("tells an agent's key, and a missing one, what is needed", async () => {
  const run = (SKILLBUS_KEY: string) =>
    runCli(['doctor'], { env: { SKILLBUS_URL: mesh.httpUrl, SKILLBUS_KEY } });

  expect((await run(mesh.agentKey)).stderr).toContain('the role publisher');
  expect((await run('')).stderr).toContain('Set SKILLBUS_KEY');
});

test("names an open breaker, but not to another domain's publisher", async () => {
  await repeat(60, 4, () => mesh.agent.invoke('broken'));
  const publisher = await mesh.keyFor({ roles: ['publisher'], domains: ['orders'] });

  expect(await doctor()).toMatchObject({ code: 1, failing: ['breaker broken 1.0.0'] });
  const narrow = await doctor(mesh.httpUrl, publisher);
  expect(narrow).toMatchObject({ code: 0, failing: [] });
  expect(narrow.ok).not.toContain('executor billing');
  await mesh.admin.request('retire', { name: 'broken', force: true });
});

test('names the domain whose executor has stopped, with the cure', async () => {
  await mesh.service('executor', 'orders').stop();

  const env = { SKILLBUS_URL: mesh.natsUrl, SKILLBUS_KEY: mesh.adminKey };
  const { code, stdout } = await runCli(['doctor'], { env });
  expect(code).toBe(1);
  expect(stdout.match(/^failing.*/gm)).toEqual([expect.stringContaining('executor orders')]);
  expect(stdout).toContain('SKILLBUS_DOMAIN=orders');
});

test('names the registry and the audit service', async () => {
  await mesh.service('registry').stop();
  expect((await doctor()).failing).toEqual(['registry', 'executor orders']);

  await mesh.service('audit').stop();
  expect((await doctor()).failing).toEqual(['registry', 'audit', 'executor orders']);
});

test('names the router', async () => {
  await Promise.all(mesh.replicas('router').map((router) => router.stop()));

  expect((await doctor()).failing).toEqual(['router', 'registry', 'audit']);
  expect((await doctor(mesh.natsUrl)).failing[0]).toContain('router');
});

test('names the broker, and then the gateway', async () => {
  await mesh.brokers[0]!.stop('SIGKILL');
  await eventually(async () => !(await mesh.service('gateway').isReady()));
  expect((await doctor()).failing).toEqual(['broker']);
  expect((await doctor(mesh.natsUrl)).failing).toEqual(['broker']);

  await mesh.service('gateway').stop('SIGKILL');
  expect((await doctor()).failing).toEqual(['gateway']);
});
