import { afterAll, beforeAll, expect, test } from 'vitest';
import { type GatedUpstream, startGatedUpstream, visit } from '../support/gated-upstream.js';
import { eventually, TestMesh } from '../support/index.js';
import { codeOf, repeat, skill, tally, underLoad } from '../support/skill.js';

/** The calls that hold the slots must outlast the flood, however slow the machine is. */
const FLOOD_TEST_MS = 120_000;

let upstream: GatedUpstream;
let mesh: TestMesh;

beforeAll(async () => {
  upstream = await startGatedUpstream();
  const keys = { variables: ['UPSTREAM'], timeout_ms: 40_000 };
  mesh = await TestMesh.start({
    routers: 2,
    domains: ['default', 'default'],
    env: { executor: { SKILLBUS_VAR_UPSTREAM: upstream.url } },
    skills: {
      ...skill('look', keys, visit('/look')),
      ...skill('pay', { ...keys, effect: 'write' }, visit('/pay')),
      ...skill('narrow', { ...keys, timeout_ms: FLOOD_TEST_MS, concurrency: 2 }, visit('/narrow')),
      ...skill('neighbour', {}, '() => 1'),
    },
  });
});

afterAll(async () => {
  await mesh.stop();
  await upstream.close();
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
  expect(upstream.callsTo('/pay')).toHaveLength(Math.ceil(replies.length / 4));
}, 120_000);

test(
  'a flood is refused, starves no neighbour, and no call runs after it has expired',
  async () => {
    // Until the client knows that this is a read, it reports a late reply as OUTCOME_UNKNOWN.
    expect(codeOf(await mesh.agent.invoke('narrow', { n: 'before' }))).toBe('ok');
    const open = upstream.closeGate();
    const holders = repeat(40, 40, (n) => mesh.agent.invoke('narrow', { n: `hold${n}` }));
    await eventually(() => upstream.callsTo('/narrow/hold').length === 4);

    const padding = 'x'.repeat(50_000);
    const flood = await repeat(5000, 200, () =>
      mesh.agent.invoke('narrow', { n: 'flood', padding }, { timeoutMs: 2000 }),
    );
    const codes = tally(flood);
    const { OVERLOADED = 0, TIMEOUT = 0 } = codes;
    expect(OVERLOADED + TIMEOUT, JSON.stringify(codes)).toBe(5000);
    expect(OVERLOADED, JSON.stringify(codes)).toBeGreaterThan(TIMEOUT);
    expect(codeOf(await mesh.agent.invoke('neighbour'))).toBe('ok');

    open();
    await holders;
    expect(codeOf(await mesh.agent.invoke('narrow', { n: 'after' }))).toBe('ok');
    expect(upstream.callsTo('/narrow/flood')).toEqual([]);
  },
  FLOOD_TEST_MS,
);
