import { afterAll, beforeAll, expect, test } from 'vitest';
import type { Skillbus } from '#client';
import { Toolbox } from '#tools';
import { eventually, TestMesh } from '../support/index.js';
import { codeOf, skill } from '../support/skill.js';

const CHARGE = { internal: true, description: 'Charge a credit card.' };
const STEPS = [{ skill: 'charge_card' }];

let mesh: TestMesh;
let owner: Skillbus;
let neighbour: Skillbus;

beforeAll(async () => {
  mesh = await TestMesh.start({
    audit: false,
    skills: {
      ...skill('charge_card', CHARGE, '() => "charged"'),
      ...skill('checkout', { steps: STEPS }),
      ...skill('checkout_later', { mode: 'job', steps: STEPS }),
      ...skill(
        'subscribe',
        { mode: 'job', dependencies: ['charge_card'] },
        '(input, ctx) => ctx.invoke("charge_card", {})',
      ),
      ...skill('gatekeeper', { internal: true }, '() => ({ allow: false, reason: "Closed." })'),
      ...skill('guarded', { domain: 'vault' }, '() => 1'),
    },
  });
  owner = await mesh.clientFor({ roles: ['agent', 'publisher'], domains: ['default'] });
  neighbour = await mesh.clientFor({ roles: ['agent', 'publisher'], domains: ['vault'] });
}, 120_000);

afterAll(() => mesh.stop());

test.each(['checkout', 'checkout_later', 'subscribe'])(
  '%s calls an internal skill',
  async (name) => {
    expect(await mesh.agent.invoke(name)).toMatchObject({ output: 'charged' });
  },
);

test('an internal skill can be a guard', async () => {
  await mesh.admin.request('guards.set', { domain: 'vault', skill: 'gatekeeper' });
  await eventually(async () =>
    JSON.stringify(await mesh.agent.invoke('guarded')).includes('Closed'),
  );
});

test("to an agent, and to another domain's publisher, it does not exist", async () => {
  const name = 'charge_card';
  for (const client of [mesh.agent, neighbour]) {
    const refusals = [
      await client.invoke(name),
      await client.invoke(name, {}, { version: '1.0.0' }),
      await client.send('describe', { name }),
      await client.send('inspect', { name }),
    ];
    expect(refusals.map(codeOf)).toEqual(Array(4).fill('SKILL_NOT_FOUND'));
    const told = [
      await client.list(),
      await client.list({ names: [name] }),
      await client.search('charge a credit card'),
      await client.send('describe', { name: 'charge_cards' }),
      await new Toolbox(client).definitions('openai'),
    ];
    expect(JSON.stringify(told)).not.toMatch(/charge_card\b/);
  }
});

test('its publisher sees it and calls it', async () => {
  expect(await owner.describe('charge_card')).toMatchObject({ internal: true });
  expect(JSON.stringify(await owner.search('charge a credit card'))).toContain('charge_card');
  expect(await owner.invoke('charge_card')).toMatchObject({ output: 'charged' });
});

test("publishing one does not change an agent's catalog", async () => {
  const fingerprintFor = async (client: Skillbus) =>
    (await client.request('list', {})).catalog_fingerprint;
  const [agents, owners] = [await fingerprintFor(mesh.agent), await fingerprintFor(owner)];
  await mesh.publish(skill('notes', { internal: true }));
  await eventually(async () => (await fingerprintFor(owner)) !== owners);
  expect(await fingerprintFor(mesh.agent)).toBe(agents);
});
