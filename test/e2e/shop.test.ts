import { spawnSync } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { transform } from 'esbuild';
import type { InvokeOptions } from '#client';
import { loadSkills } from '#contract/folder';
import { unwrap } from '#protocol';
import { type ShopBackend, startShopBackend } from '../../examples/shop/backend/index.js';
import { ROOT, TestMesh, TestProcess } from '../support/index.js';

const SKILLS = join(ROOT, 'examples/shop/skills');
const CLIENTS = join(ROOT, 'examples/clients');
const CUSTOMER = { user: 'customer-1' };
const SHIPPED = { order_id: '2024052112345678' };

const loaded = await loadSkills(SKILLS);
const contracts = loaded.flatMap(({ skill }) => skill?.contract ?? []);
const itWithPython = itWith('python3');

let backend: ShopBackend;
let mesh: TestMesh;

const APPROVED: InvokeOptions = {
  waitForOperatorMs: 30_000,
  onWait: ({ id }) => void mesh.admin.request('approvals.grant', { id }),
};

function itWith(program: string) {
  if (spawnSync(program, ['--version']).status === 0) return it;
  console.warn(`Skipping the examples that need ${program}, which is not installed.`);
  return it.skip;
}

beforeAll(async () => {
  backend = await startShopBackend();
  const env = { executor: backend.environment };
  mesh = await TestMesh.start({ skillsDir: SKILLS, gateway: true, env });
  await mesh.admin.request('enable', { name: 'refund_order' });
}, 120_000);

afterAll(async () => {
  await mesh.stop();
  await backend.close();
});

describe('the shop', () => {
  it('has no problems, and publishes every skill', async () => {
    expect(loaded.flatMap(({ problems }) => problems)).toEqual([]);
    const listed = (await mesh.agent.list()).map(({ name }) => name);
    expect(listed.sort()).toEqual(contracts.map(({ name }) => name).sort());
    expect(listed.length).toBeGreaterThanOrEqual(8);
  });

  for (const { name, examples, implementation, requires_user } of contracts) {
    if (implementation.kind === 'instructions') continue;
    (implementation.kind === 'python' ? itWithPython : it)(
      `answers ${name}'s examples`,
      async () => {
        expect(examples).not.toEqual([]);
        for (const { input, output } of examples) {
          const reply = await mesh.agent.invoke(name, input, {
            ...APPROVED,
            ...(requires_user && CUSTOMER),
          });
          expect(unwrap(reply)).toEqual(output ?? expect.anything());
          expect(reply.meta.degraded).toBe(false);
        }
      },
    );
  }

  it('makes the weekly report, and warns of what is running low', async () => {
    expect(unwrap(await mesh.agent.invoke('weekly_report', { week: 21 }))).toMatchObject({
      summary: expect.stringContaining('The best seller was Stoneware mug'),
      team_warned: true,
    });
  });

  it('leaves no booking behind when a trip finds no car', async () => {
    const { SKILLBUS_VAR_SHOP_URL: url, SKILLBUS_SECRET_SHOP_TOKEN: token } = backend.environment;
    const book = (city: string) =>
      mesh.agent.invoke('book_trip', { city, travellers: ['Ada'] }, { user: 'customer-2' });

    const { flights, hotel, car } = unwrap(await book('Kyoto')) as Record<string, unknown>;
    expect(await book('Darjeeling')).toMatchObject({
      error: { code: 'NO_CAR', undone: ['hotel', 'seats[0]'], not_undone: [] },
    });
    const standing = await fetch(`${url!}/customers/customer-2/bookings`, {
      headers: { Authorization: `Bearer ${token!}` },
    });
    expect(await standing.json()).toEqual([flights, hotel, car].flat());
  });

  it('gives the returns policy with its reference file', async () => {
    const name = 'returns-policy';
    const path = 'references/return-windows.md';
    expect(JSON.stringify(unwrap(await mesh.agent.invoke(name)))).toContain('# Returns');
    const file = await mesh.agent.request('files.read', { name, path });
    expect(JSON.stringify(file)).toContain('# Return windows');
  });

  it.each([
    ['get_order_status', 'ORDER_NOT_FOUND', { order_id: '0000000000000000' }],
    ['change_delivery_address', 'ALREADY_SHIPPED', { ...SHIPPED, address: '3 Example Lane' }],
    ['check_stock', 'UNKNOWN_SKU', { sku: 'NONE-00' }],
    ['reserve_stock', 'UNKNOWN_SKU', { sku: 'NONE-00', quantity: 1 }],
    ['reserve_stock', 'OUT_OF_STOCK', { sku: 'MUG-02', quantity: 1 }],
    ['refund_order', 'AMOUNT_TOO_HIGH', { ...SHIPPED, amount_cents: 5101, reason: 'It broke.' }],
  ])('fails %s with %s', async (name, code, input) => {
    const reply = await mesh.agent.invoke(name, input, { ...APPROVED, ...CUSTOMER });
    expect(reply).toMatchObject({ error: { code, message: expect.stringMatching(/\w/) } });
  });

  it("records the upstream's own words for a declared error", async () => {
    const { meta } = await mesh.agent.invoke('get_order_status', { order_id: '0'.repeat(16) });
    await mesh.agent.receipt(meta.request_id);
    const { records } = await mesh.admin.request('audit.query', { request_id: meta.request_id });
    expect(JSON.stringify(records)).toMatch(/answered 404: .*not_found/);
  });

  itWithPython('fails plan_restock with UNKNOWN_SKU', async () => {
    const reply = await mesh.agent.invoke('plan_restock', { sku: 'NONE-00' });
    expect(reply).toMatchObject({ error: { code: 'UNKNOWN_SKU' } });
  });

  it("keeps a customer from another's order, and the address from the audit trail", async () => {
    const input = { order_id: '2024052230417265', address: '4 Example Close' };
    const reply = await mesh.agent.invoke('change_delivery_address', input, { user: 'customer-2' });
    expect(reply).toMatchObject({ error: { code: 'ORDER_NOT_FOUND' } });

    const receipt = JSON.stringify(await mesh.agent.receipt(reply.meta.request_id));
    expect(receipt).toContain(input.order_id);
    expect(receipt).not.toContain(input.address);
  });

  it('has a back end that makes a repeated write once', async () => {
    const { SKILLBUS_VAR_SHOP_URL: url, SKILLBUS_SECRET_SHOP_TOKEN: token } = backend.environment;
    for (const key of ['first', 'first', 'second']) {
      await fetch(`${url!}/stock/TEA-01/reservations`, {
        method: 'POST',
        headers: { Authorization: `Bearer ${token!}`, 'Idempotency-Key': key },
        body: '{"quantity":10}',
      });
    }
    expect(unwrap(await mesh.agent.invoke('check_stock', { sku: 'TEA-01' }))).toEqual({
      available: 100,
    });
  });
});

describe('the example clients', () => {
  const CONFIRMED = 'status: shipped\nreceipt: ok\n';

  async function printedBy([command, ...args]: string[], url: string, stdin?: string) {
    const env = { SKILLBUS_URL: url, SKILLBUS_KEY: mesh.agentKey, no_proxy: '127.0.0.1' };
    const client = new TestProcess(command!, args, { cwd: CLIENTS, env, stdin });
    const { code } = await client.exited;
    if (code !== 0) throw new Error(`${command!} failed:\n${client.output}`);
    return client.stdout;
  }

  it.each(['natsUrl', 'httpUrl'] as const)('call from TypeScript at the %s', async (address) => {
    const source = await readFile(join(CLIENTS, 'call.ts'), 'utf8');
    const { code } = await transform(source, { loader: 'ts' });
    const node = [process.execPath, '--input-type=module'];
    expect(await printedBy(node, mesh[address], code)).toBe(CONFIRMED);
  });

  itWith('curl')('call from curl', async () => {
    const lines = (await printedBy(['sh', 'curl.sh'], mesh.httpUrl)).trim().split(/\n+/);
    expect(lines.map((line) => JSON.parse(line) as unknown)).toMatchObject([
      { ok: true, output: { status: 'shipped' } },
      { ok: true, output: { skill: 'get_order_status', outcome: 'ok' } },
    ]);
  });

  itWithPython('call from Python', async () => {
    expect(await printedBy(['python3', 'call_http.py'], mesh.httpUrl)).toBe(CONFIRMED);
  });
});

describe('the shop without its back end', () => {
  it("answers from each of check_stock's fallbacks, and says so", async () => {
    const check = (sku: string) => mesh.agent.invoke('check_stock', { sku });
    const degraded = (kind: string, available: number | null) => ({
      output: { available },
      meta: { degraded: true, fallback: { kind } },
    });
    unwrap(await check('KETTLE-01'));
    unwrap(await mesh.agent.invoke('get_last_stocktake', { sku: 'MUG-01' }));
    await backend.close();

    expect(await check('KETTLE-01')).toMatchObject(degraded('cache', 42));
    expect(await check('MUG-01')).toMatchObject(degraded('skill', 5000));
    expect(await check('MUG-02')).toMatchObject(degraded('value', null));
  });
});
