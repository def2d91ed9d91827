import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { eventually, type MockUpstream, startUpstream, TestMesh } from '../support/index.js';
import { codeOf, repeat, skill, tally, underLoad } from '../support/skill.js';

let upstream: MockUpstream;
let mesh: TestMesh;
let gate = Promise.resolve();

const callsTo = (path: string) => upstream.requests.filter(({ url }) => url.startsWith(path));

/** Makes the upstream hold its answers until the returned function is called. */
function closeGate() {
  let open!: () => void;
  gate = new Promise((resolve) => (open = resolve));
  return open;
}

const visit = (path: string) =>
  `async ({ n }, { variables }) => (await fetch(variables.UPSTREAM + '${path}/' + n)).json()`;

beforeAll(async () => {
  upstream = await startUpstream(() => gate.then(() => ({})));
  const keys = { variables: ['UPSTREAM'], timeout_ms: 40_000 };
  mesh = await TestMesh.start({
    routers: 2,
    gateway: true,
    domains: ['default', 'default'],
    env: { executor: { SKILLBUS_VAR_UPSTREAM: upstream.url } },
    skills: {
      ...skill('look', keys, visit('/look')),
      ...skill('slow', keys, visit('/slow')),
      ...skill('pay', { ...keys, effect: 'write' }, visit('/pay')),
      ...skill('narrow', { ...keys, concurrency: 2 }, visit('/narrow')),
      ...skill('neighbour', {}, '() => 1'),
    },
  });
});

afterAll(async () => {
  await mesh.stop();
  await upstream.close();
});

test('an executor told to stop answers each call that it has, once, and exits', async () => {
  const open = closeGate();
  const replies = repeat(20, 20, (n) => mesh.agent.invoke('slow', { n }));
  await eventually(() => callsTo('/slow').length === 20);

  const executor = mesh.service('executor');
  const exit = executor.stop();
  await eventually(async () => !(await executor.isReady()));
  open();

  expect(tally(await replies)).toEqual({ ok: 20 });
  expect(callsTo('/slow')).toHaveLength(20);
  expect((await exit).code).toBe(0);
  await executor.restart();
});

test('a rolling restart of routers and executors under load fails no call', async () => {
  // A plain client, which resends nothing, and writes with no key.
  const call = (n: number) => mesh.request(`skills.invoke.${n % 4 ? 'look' : 'pay'}`, `{"n":${n}}`);
  const replies = await underLoad(4, call, async (soFar) => {
    for (const service of [...mesh.replicas('router'), ...mesh.replicas('executor')]) {
      const before = soFar.length;
      await eventually(() => soFar.length > before + 50);
      expect((await service.stop()).code).toBe(0);
      await service.restart();
    }
  });
  expect(tally(replies)).toEqual({ ok: replies.length });
  expect(callsTo('/pay')).toHaveLength(Math.ceil(replies.length / 4));
}, 120_000);

test('a flood is refused, starves no neighbour, and no call runs after it has expired', async () => {
  const open = closeGate();
  const holders = repeat(40, 40, (n) => mesh.agent.invoke('narrow', { n }));
  await eventually(() => callsTo('/narrow').length === 4);

  const padding = 'x'.repeat(50_000);
  const flood = await repeat(5000, 200, () =>
    mesh.agent.invoke('narrow', { n: 'flood', padding }, { timeoutMs: 2000 }),
  );
  const { OVERLOADED = 0, TIMEOUT = 0 } = tally(flood);
  expect(OVERLOADED + TIMEOUT).toBe(5000);
  expect(OVERLOADED).toBeGreaterThan(TIMEOUT);
  expect(codeOf(await mesh.agent.invoke('neighbour'))).toBe('ok');

  open();
  await holders;
  expect(codeOf(await mesh.agent.invoke('narrow', { n: 'after' }))).toBe('ok');
  expect(callsTo('/narrow/flood')).toEqual([]);
}, 120_000);

test('a gateway told to stop finishes the calls that it has', async () => {
  const open = closeGate();
  const client = await mesh.clientFor(mesh.agentKey, { url: mesh.httpUrl });
  const reply = client.invoke('slow', { n: 'http' });
  await eventually(() => callsTo('/slow/http').length === 1);

  const gateway = mesh.service('gateway');
  const exit = gateway.stop();
  await eventually(async () => !(await gateway.isReady()));
  open();
  expect([codeOf(await reply), (await exit).code]).toEqual(['ok', 0]);
});

test('a call whose executor is killed is answered without waiting out its timeout', async () => {
  const open = closeGate();
  const reply = mesh.agent.invoke('slow', { n: 'killed' });
  await eventually(() => callsTo('/slow/killed').length === 1);
  await Promise.all(mesh.replicas('executor').map((executor) => executor.stop('SIGKILL')));
  expect(codeOf(await reply)).toBe('UNAVAILABLE');
  open();
});

test('every other service exits cleanly too', async () => {
  const running = mesh.services.filter((service) => service.running);
  const exits = await Promise.all(running.map((service) => service.stop()));
  expect(exits.map(({ code }) => code)).toEqual(running.map(() => 0));
});
