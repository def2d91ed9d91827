import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import type { ApprovalRequest, Reply, Skillbus } from '#client';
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
let webhook: MockUpstream;
let attendedKey: string;
let attended: Skillbus;
let operator: Skillbus;
let busy = false;

const ran = () => upstream.requests.map(({ url, body }) => `${url} ${body}`);

function write(name: string, keys: Record<string, unknown> = {}) {
  const http = { method: 'POST', url: `${upstream.url}/${name}`, errors: { 429: 'BUSY' } };
  const errors = { BUSY: { message: 'Busy.', retryable: true } };
  return skill(name, { effect: 'write', retries: 0, errors, http, ...keys });
}

function approvalIn(reply: Reply<unknown>): ApprovalRequest {
  if (reply.ok || !reply.error.approval) throw new Error(JSON.stringify(reply));
  return reply.error.approval;
}

async function approvedRefund(amount: number, user?: string): Promise<string> {
  const { id } = approvalIn(await mesh.agent.invoke('refund', { amount }, { user }));
  await operator.request('approvals.grant', { id });
  return id;
}

beforeAll(async () => {
  upstream = await startUpstream(({ url }, response) =>
    busy || url.startsWith('/down') ? response.writeHead(429).end() : { done: true },
  );
  webhook = await startUpstream(() => ({}));
  const input_schema = {
    amount: 'integer',
    pin: { type: 'string', sensitive: true, required: false },
  };
  mesh = await TestMesh.start({
    routers: 2,
    env: { audit: { SKILLBUS_WEBHOOK_URL: webhook.url, SKILLBUS_WEBHOOK_FORMAT: 'slack' } },
    skills: {
      ...write('ticket'),
      ...write('limited', { rate_limit: { key: '2/h' } }),
      ...write('like', { approval: 'none' }),
      ...write('refund', { risk: 'high', approval: 'none', input_schema }),
      ...write('payout', { approval: 'operator', input_schema }),
      ...write('down_ticket', { fallback: { skill: 'ticket' } }),
      ...write('down_like', { approval: 'none', fallback: { skill: 'ticket' } }),
      ...write('down_payout', { approval: 'operator', fallback: { skill: 'payout' } }),
    },
  });
  attendedKey = await mesh.keyFor({ name: 'assistant' });
  attended = await mesh.clientFor(attendedKey);
  operator = await mesh.clientFor({ name: 'operator', roles: ['approver'] });

  expect(codeOf(await mesh.agent.invoke('refund', { amount: 1 }))).toBe('SKILL_DISABLED');
  await mesh.admin.request('enable', { name: 'refund' });
  await eventually(async () => {
    const replies = await repeat(20, 4, () => mesh.agent.invoke('refund', { amount: 1 }));
    return tally(replies).APPROVAL_REQUIRED === 20;
  });
});

afterAll(async () => {
  await mesh.stop();
  await Promise.all([upstream.close(), webhook.close()]);
});

beforeEach(() => {
  upstream.requests.length = 0;
  busy = false;
});

describe("a user's confirmation", () => {
  test('is needed for a write, unless the contract or an unattended key waives it', async () => {
    expect(approvalIn(await attended.invoke('ticket', { text: 'Hi' }, { user: 'u1' }))).toEqual({
      id: expect.any(String),
      approver: 'user',
      summary: 'ticket for "u1": Does ticket.\n  text: "Hi"',
      expires_at: expect.stringMatching(/^\d{4}-.*Z$/),
    });
    expect(ran()).toEqual([]);
    expect(await attended.describe('ticket')).toMatchObject({ approver: 'user' });

    expect(codeOf(await attended.invoke('like'))).toBe('ok');
    expect(codeOf(await mesh.agent.invoke('ticket'))).toBe('ok');
    expect(await mesh.agent.describe('ticket')).not.toHaveProperty('approver');
  });

  test('comes through the callback, once for one idempotency key', async () => {
    const shown: ApprovalRequest[] = [];
    const options = {
      idempotencyKey: 'once',
      confirm: (asked: ApprovalRequest) => shown.push(asked) > 0,
    };
    const first = await attended.invoke('ticket', { n: 1 }, options);
    const again = await attended.invoke('ticket', { n: 1 }, options);
    expect(again).toMatchObject({ ok: true, meta: { repeat_of: first.meta.request_id } });
    expect(shown).toHaveLength(1);
    expect(ran()).toEqual(['/ticket {"n":1}']);
    expect(await attended.receipt(first.meta.request_id)).toMatchObject({
      approval_id: shown[0]!.id,
    });
  });

  test('does not make a call count twice against its rate limit', async () => {
    const replies = await repeat(3, 1, () =>
      attended.invoke('limited', {}, { confirm: () => true }),
    );
    expect(replies.map(codeOf)).toEqual(['ok', 'ok', 'RATE_LIMITED']);
  });

  test.each([false, 'no', undefined])('is not given by the answer %p', async (answer) => {
    const reply = await attended.invoke('ticket', {}, { confirm: () => answer as boolean });
    expect(reply).toMatchObject({
      error: { code: 'FORBIDDEN', message: expect.stringContaining('The user denied') },
    });
    expect(ran()).toEqual([]);
  });

  test('covers a fallback, but a write that needed none cannot fall back to one that does', async () => {
    const confirmed = await attended.invoke('down_ticket', {}, { confirm: () => true });
    expect(confirmed).toMatchObject({ ok: true, meta: { degraded: true } });
    expect(codeOf(await attended.invoke('down_like'))).toBe('BUSY');
    expect(ran()).toEqual(['/down_ticket {}', '/ticket {}', '/down_like {}']);
  });
});

describe("an operator's approval", () => {
  test('for a refund of 10 does not run a refund of 1,000, nor any other call', async () => {
    const approvalId = await approvedRefund(10, 'u1');
    const same = { approvalId, user: 'u1' };
    const others = [
      await mesh.agent.invoke('refund', { amount: 1000 }, same),
      await mesh.agent.invoke('refund', { amount: 10, pin: '1' }, same),
      await mesh.agent.invoke('refund', { amount: 10 }, { approvalId, user: 'u2' }),
      await mesh.agent.invoke('refund', { amount: 10 }, { approvalId }),
      await mesh.agent.invoke('payout', { amount: 10 }, same),
    ];
    expect(tally(others)).toEqual({ FORBIDDEN: 5 });
    const stranger = await attended.invoke('refund', { amount: 10 }, same);
    expect(approvalIn(stranger).id).not.toBe(approvalId);
    expect(ran()).toEqual([]);

    expect(codeOf(await mesh.agent.invoke('refund', { amount: 10 }, same))).toBe('ok');
    expect(ran()).toEqual(['/refund {"amount":10}']);
  });

  test('is spent once, in a race across routers too', async () => {
    const approvalId = await approvedRefund(11);
    const replies = await repeat(20, 20, () =>
      mesh.agent.invoke('refund', { amount: 11 }, { approvalId }),
    );
    expect(tally(replies)).toEqual({ ok: 1, APPROVAL_REQUIRED: 19 });
    expect(ran()).toHaveLength(1);
    expect(await mesh.agent.request('approvals.get', { id: approvalId })).toMatchObject({
      state: 'spent',
      spent_by: replies.find(({ ok }) => ok)!.meta.request_id,
      decided_by: { name: 'operator' },
    });
  });

  test('still holds after a call that certainly did not run', async () => {
    const approvalId = await approvedRefund(12);
    busy = true;
    expect(codeOf(await mesh.agent.invoke('refund', { amount: 12 }, { approvalId }))).toBe('BUSY');
    busy = false;
    expect(codeOf(await mesh.agent.invoke('refund', { amount: 12 }, { approvalId }))).toBe('ok');
  });

  test('never comes from the caller that asked, even an admin, or with its next key', async () => {
    const key = await mesh.keyFor({ roles: ['admin'] });
    const admin = await mesh.clientFor(key);
    const { id } = approvalIn(
      await admin.invoke('refund', { amount: 13 }, { confirm: () => true }),
    );
    const next = await mesh.clientFor((await admin.request('keys.rotate', { key })).key);
    const elsewhere = await mesh.clientFor({ roles: ['approver'], domains: ['billing'] });
    const grants = [admin, next, attended, elsewhere].map((each) =>
      each.send('approvals.grant', { id }),
    );
    expect((await Promise.all(grants)).map(codeOf)).toEqual([
      'FORBIDDEN',
      'FORBIDDEN',
      'NOT_FOUND',
      'NOT_FOUND',
    ]);
    expect(await mesh.admin.request('approvals.grant', { id })).toMatchObject({ state: 'granted' });
  });

  test('does not pass to a fallback skill', async () => {
    const { id } = approvalIn(await mesh.agent.invoke('down_payout', { amount: 14 }));
    await operator.request('approvals.grant', { id });
    const reply = await mesh.agent.invoke('down_payout', { amount: 14 }, { approvalId: id });
    expect(codeOf(reply)).toBe('BUSY');
    expect(ran()).toEqual(['/down_payout {"amount":14}']);
  });

  test('can be waited for, and a denial brings its reason to the caller and the record', async () => {
    const waitFor = (decide: (id: string) => Promise<unknown>) =>
      mesh.agent.invoke(
        'refund',
        { amount: 15 },
        { waitForOperatorMs: 50_000, onWait: ({ id }) => void decide(id) },
      );
    const reason = 'It was refunded yesterday.';
    const denied = await waitFor((id) => operator.request('approvals.deny', { id, reason }));
    expect(denied).toMatchObject({
      error: { code: 'FORBIDDEN', message: expect.stringContaining(reason) },
    });
    const id = denied.meta.approval_id!;
    expect(codeOf(await operator.send('approvals.grant', { id }))).toBe('CONFLICT');
    expect(ran()).toEqual([]);
    await eventually(async () => {
      expect(
        await recordsOf(mesh, { kinds: ['admin'], caller: 'operator', limit: 1 }),
      ).toMatchObject([{ action: 'approvals.deny', skill: 'refund', details: { id, reason } }]);
      return true;
    });

    expect(codeOf(await waitFor((id) => operator.request('approvals.grant', { id })))).toBe('ok');
    const unanswered = await mesh.agent.invoke('refund', { amount: 15 }, { waitForOperatorMs: 1 });
    expect(codeOf(unanswered)).toBe('APPROVAL_REQUIRED');
  });

  test('is asked for once, listed, counted and announced, without a sensitive field', async () => {
    const input = { amount: 16, pin: 'pin-of-the-card' };
    const { id } = approvalIn(await attended.invoke('payout', input));
    expect(approvalIn(await attended.invoke('payout', input)).id).toBe(id);

    const shown = await operator.request('approvals.get', { id });
    expect(shown.input).toEqual({ amount: 16, pin: '[redacted]' });
    const { approvals } = await operator.request('approvals.list', { approver: 'operator' });
    expect(approvals.at(-1)).toMatchObject({ id, caller: { name: 'assistant' } });
    expect(JSON.stringify(await mesh.agent.request('approvals.list', {}))).not.toContain(id);
    await eventually(async () =>
      (await mesh.service('router').metrics()).includes(
        `skillbus_pending_approvals ${approvals.length}\n`,
      ),
    );

    await eventually(() => webhook.requests.some(({ body }) => body.includes(id)));
    const records = await recordsOf(mesh, { skill: 'payout' });
    expect(JSON.stringify([shown, approvals, webhook.requests, records])).not.toContain(input.pin);
  });

  test('cannot be asked for without end by one user', async () => {
    const ask = (user: string, amount: number) => mesh.agent.invoke('payout', { amount }, { user });
    const replies = await repeat(52, 1, (amount) => ask('looping', amount));
    expect(tally(replies)).toEqual({ APPROVAL_REQUIRED: 50, RATE_LIMITED: 2 });
    expect(codeOf(await ask('another', 1))).toBe('APPROVAL_REQUIRED');
  });
});

test('the command line confirms, waits, lists and grants', async () => {
  const cli = (key: string, ...args: string[]) =>
    runCli(args, { env: { SKILLBUS_URL: mesh.natsUrl, SKILLBUS_KEY: key } });
  const unconfirmed = await cli(attendedKey, 'invoke', 'ticket');
  expect(unconfirmed).toMatchObject({ code: 1, stderr: expect.stringContaining('--yes') });
  expect((await cli(attendedKey, 'invoke', 'ticket', '--yes')).code).toBe(0);

  const waiting = cli(attendedKey, 'invoke', 'refund', '{"amount":17}', '--yes', '--wait', '50s');
  const { id } = await eventually(async () => {
    const { approvals } = await attended.request('approvals.list', { approver: 'operator' });
    return approvals.find(({ summary }) => summary.includes('amount: 17'));
  });
  expect((await cli(mesh.adminKey, 'approvals')).stdout).toContain(id);
  expect((await cli(mesh.adminKey, 'approvals', 'grant', id)).stdout).toContain('granted');
  expect((await waiting).code).toBe(0);
  expect(ran()).toEqual(['/ticket {}', '/refund {"amount":17}']);
});

test('a grant outlasts a restart of the routers, but not its expiry', async () => {
  const lasting = await approvedRefund(18);
  const brief = { SKILLBUS_APPROVAL_TTL_MS: '1000' };
  await Promise.all(mesh.replicas('router').map((router) => router.restart('SIGKILL', brief)));
  expect(codeOf(await mesh.agent.invoke('refund', { amount: 18 }, { approvalId: lasting }))).toBe(
    'ok',
  );

  const id = await eventually(() => approvedRefund(19));
  await eventually(
    async () => (await operator.request('approvals.get', { id })).state === 'expired',
  );
  const late = await mesh.agent.invoke('refund', { amount: 19 }, { approvalId: id });
  expect(late).toMatchObject({ error: { message: expect.stringContaining('is expired') } });
  expect(approvalIn(late).id).not.toBe(id);
  expect(ran()).toHaveLength(1);
});
