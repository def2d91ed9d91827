import { jetstreamManager } from '@nats-io/jetstream';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { storedResultsSubject } from '#protocol';
import { eventually, type MockUpstream, startUpstream, TestMesh } from '../support/index.js';
import { codeOf, recordsOf, repeat, skill, tally, underLoad } from '../support/skill.js';

/** The ledger is the upstream's list of requests. It answers those marked `hold` when told to. */
let ledger: MockUpstream;
let mesh: TestMesh;
const held = new Map<string, () => void>();

interface Row {
  row: string;
  key: string;
  hold?: boolean;
}

const rowsOf = (row: string) =>
  ledger.requests.map(({ body }) => JSON.parse(body) as Row).filter((seen) => seen.row === row);

const release = async (row: string) => (await eventually(() => held.get(row)))();

const APPEND = `async (input, ctx) => {
  const body = JSON.stringify({ ...input, key: ctx.idempotencyKey });
  const { count } = await (await fetch(ctx.variables.LEDGER, { method: 'POST', body })).json();
  if (input.crash && count === 1) process.exit(1);
  if (input.error && count <= (input.failures ?? Infinity)) fail(input.error);
  return { count };
}`;

const write = (name: string, keys: Record<string, unknown> = {}) =>
  skill(
    name,
    {
      effect: 'write',
      variables: ['LEDGER'],
      errors: { LOCKED: { message: 'Busy.', retryable: true }, DECLINED: { message: 'No.' } },
      ...keys,
    },
    APPEND,
  );

beforeAll(async () => {
  ledger = await startUpstream(async ({ body }) => {
    const { row, hold } = JSON.parse(body) as Row;
    if (hold) await new Promise<void>((resolve) => held.set(row, resolve));
    return { count: rowsOf(row).length };
  });
  mesh = await TestMesh.start({
    routers: 2,
    env: { executor: { SKILLBUS_VAR_LEDGER: ledger.url } },
    skills: {
      ...write('pay'),
      ...write('pay_quickly', { timeout_ms: 100, retries: 2 }),
      ...write('pay_patiently', { retries: 2 }),
      ...write('set_address', { retries: 2, idempotent: true }),
      ...write('pay_or_invoice', { fallback: { skill: 'pay' } }),
      ...skill('note', { effect: 'write' }, '(input) => ({ ...input, run: Math.random() })'),
    },
  });
});

afterAll(async () => {
  await mesh.stop();
  await ledger.close();
});

const pay = (row: string, input = {}, name = 'pay') =>
  mesh.agent.invoke(name, { row, ...input }, { idempotencyKey: row });

describe('an idempotency key', () => {
  test('runs a write once, however many routers get it at the same moment', async () => {
    const racing = tally(await repeat(30, 30, () => pay('race')));
    expect((racing.ok ?? 0) + (racing.IN_PROGRESS ?? 0)).toBe(30);
    expect(await pay('race')).toMatchObject({
      output: { count: 1 },
      meta: { repeat_of: expect.any(String), attempts: 0 },
    });
    expect(rowsOf('race')).toEqual([{ row: 'race', key: 'race' }]);
  });

  test('belongs to one caller and one user', async () => {
    const other = await mesh.clientFor({ unattended: true });
    const options = { idempotencyKey: 'order:1' };
    const replies = [
      await mesh.agent.invoke('pay', { row: 'own' }, options),
      await mesh.agent.invoke('pay', { row: 'own' }, { ...options, user: 'u1' }),
      await mesh.agent.invoke('pay', { row: 'own' }, { ...options, user: 'u2' }),
      await other.invoke('pay', { row: 'own' }, options),
    ];
    expect(replies).toMatchObject([1, 2, 3, 4].map((count) => ({ output: { count } })));

    // Nor may an upstream that honours keys take the four for one.
    const forwarded = rowsOf('own').map(({ key }) => key);
    expect([forwarded[0], new Set(forwarded).size]).toEqual(['order:1', 4]);
  });

  test('refuses other input', async () => {
    await pay('changed');
    expect(codeOf(await pay('changed', { amount: 2 }))).toBe('IDEMPOTENCY_CONFLICT');
    expect(rowsOf('changed')).toHaveLength(1);
  });

  test('repeats a declared error, unless it is retryable', async () => {
    const declined = await repeat(2, 1, () => pay('declined', { error: 'DECLINED', failures: 1 }));
    const locked = await repeat(2, 1, () => pay('locked', { error: 'LOCKED', failures: 1 }));
    expect([...declined, ...locked].map(codeOf)).toEqual(['DECLINED', 'DECLINED', 'LOCKED', 'ok']);
  });

  test('is the request id when the caller sends none', async () => {
    const { meta } = await mesh.request('skills.invoke.pay', '{"row":"keyless"}');
    expect(rowsOf('keyless')).toMatchObject([{ key: meta.request_id }]);
    const records = await recordsOf(mesh, { request_id: meta.request_id });
    expect(records.map(({ kind }) => kind)).toEqual(['reply', 'intent']);
  });
});

test("a busy skill's writes travel in batches, and each key keeps its own result", async () => {
  const note = (n: number) => mesh.agent.invoke('note', { n }, { idempotencyKey: `note:${n}` });
  const acknowledged = mesh.inside.subscribe(storedResultsSubject('default', '*'));

  const firsts = await underLoad(64, note, () => eventually(() => acknowledged.getReceived() > 2));
  acknowledged.unsubscribe();

  const repeats = await repeat(firsts.length, 64, note);
  const outputsOf = (replies: typeof firsts) =>
    new Set(replies.map((each) => each.ok && each.output));
  expect(tally(firsts)).toEqual({ ok: firsts.length });
  expect(outputsOf(repeats)).toEqual(outputsOf(firsts));
  expect(repeats).toMatchObject(repeats.map((_, n) => ({ output: { n } })));
});

describe('a write that fails', () => {
  test('is retried after a retryable error, but not after it threw or crashed', async () => {
    const replies = [
      await pay('retryable', { error: 'LOCKED', failures: 2 }, 'pay_patiently'),
      await pay('threw', { error: 'UNDECLARED' }, 'pay_patiently'),
      await pay('crashed', { crash: true }, 'pay_patiently'),
    ];
    expect(replies.map(codeOf)).toEqual(['ok', 'SKILL_FAILED', 'OUTCOME_UNKNOWN']);
    expect(['retryable', 'threw', 'crashed'].map((row) => rowsOf(row).length)).toEqual([3, 1, 1]);
  });

  test('is retried after a crash if it is idempotent', async () => {
    expect(await pay('moved', { crash: true }, 'set_address')).toMatchObject({
      output: { count: 2 },
    });
  });

  test('falls back only if it left nothing behind', async () => {
    expect(codeOf(await pay('ran', { error: 'UNDECLARED' }, 'pay_or_invoice'))).toBe(
      'SKILL_FAILED',
    );
    expect(rowsOf('ran')).toHaveLength(1);

    const input = { error: 'LOCKED', failures: 1 };
    for (const reply of await repeat(2, 1, () => pay('stood_in', input, 'pay_or_invoice'))) {
      expect(reply).toMatchObject({ output: { count: 2 }, meta: { degraded: true } });
    }
  });
});

test('a write that outlasts its timeout runs once, and its key later gives the result', async () => {
  // Until its process is warm, the write may expire before it starts, which frees the key.
  const slow = () => pay('slow', { hold: true }, 'pay_quickly');
  const { meta } = await eventually(async () => {
    const reply = await slow();
    return codeOf(reply) === 'OUTCOME_UNKNOWN' && (await eventuallyHeld()) && reply;
  });
  async function eventuallyHeld() {
    return eventually(() => held.has('slow'), { timeoutMs: 2000 }).catch(() => false);
  }
  expect(codeOf(await slow())).toBe('OUTCOME_UNKNOWN');

  await release('slow');
  const settled = await eventually(async () => {
    const reply = await slow();
    return reply.ok && reply;
  });
  expect(settled.output).toEqual({ count: 1 });
  expect(rowsOf('slow')).toHaveLength(1);
  await eventually(async () => {
    const receipt = await mesh.agent.receipt(meta.repeat_of ?? meta.request_id);
    return receipt.late && receipt.outcome === 'ok';
  });
});

test('when its router is killed, the client resends and gets the one true result', async () => {
  const replying = pay('orphan', { hold: true });
  await eventually(() => held.has('orphan'));
  await Promise.all(mesh.replicas('router').map((router) => router.restart('SIGKILL')));
  await release('orphan');

  // A slow restart can outlast the client's patience, and it must then not claim to know.
  expect(['ok', 'OUTCOME_UNKNOWN']).toContain(codeOf(await replying));
  await eventually(async () => (await pay('orphan', { hold: true })).ok);
  expect(rowsOf('orphan')).toHaveLength(1);
});

test('a write that found no executor runs, once, when its key is sent again', async () => {
  const executor = mesh.service('executor');
  await executor.stop();
  expect(codeOf(await pay('waited'))).toBe('UNAVAILABLE');
  await executor.restart();
  expect(await pay('waited')).toMatchObject({ output: { count: 1 } });
});

test('when the audit stream is full, nothing is served unrecorded', async () => {
  await mesh.publish(skill('guide'));
  const running = pay('withheld', { hold: true });
  await eventually(() => held.has('withheld'));
  const { streams } = await jetstreamManager(mesh.inside);
  await streams.update('SKILLBUS_AUDIT', { max_bytes: 1 });

  await release('withheld');
  expect(await running).toMatchObject({
    error: { code: 'OUTCOME_UNKNOWN' },
    meta: { recorded: false },
  });
  expect(codeOf(await mesh.agent.invoke('guide'))).toBe('UNAVAILABLE');
  expect(codeOf(await pay('refused'))).toBe('UNAVAILABLE');
  expect(rowsOf('refused')).toEqual([]);

  await streams.update('SKILLBUS_AUDIT', { max_bytes: 1e8 });
  expect(await pay('withheld', { hold: true })).toMatchObject({ output: { count: 1 } });
  expect(await pay('refused')).toMatchObject({ output: { count: 1 } });
});
