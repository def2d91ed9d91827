import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { jetstream, jetstreamManager } from '@nats-io/jetstream';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import type { ApprovalRequest, Reply, Skillbus } from '#client';
import { Toolbox } from '#tools';
import { aiSdkTools } from '#tools/ai-sdk';
import { eventually, ROOT, runCli, TestMesh, TestProcess } from '../support/index.js';
import { codeOf, repeat, skill, tally } from '../support/skill.js';
import { startEcho, type Upstream } from './fixtures.js';

const HOUR_MS = 3_600_000;
const ABOVE_500 = { by: 'operator', if: 'input.amount > `500`', expires: '48h' };
const STREAM = 'KV_skillbus_approvals';

let upstream: Upstream;
let mesh: TestMesh;
let key: string;
let operatorKey: string;
let attended: Skillbus;
let operator: Skillbus;

beforeAll(async () => {
  upstream = await startEcho();
  const write = (name: string, keys: object, path = '/echo') =>
    skill(name, { effect: 'write', http: { method: 'POST', url: upstream.url + path }, ...keys });
  mesh = await TestMesh.start({
    routers: 2,
    gateway: true,
    audit: false,
    skills: {
      ...write('refund', { approval: ['user', ABOVE_500] }),
      ...write('wire', { approval: ['operator', ABOVE_500, 'user'] }),
      ...write('close_account', { risk: 'high' }),
      ...write('refund_slowly', { approval: ['user', ABOVE_500], timeout_ms: 300 }, '/never'),
    },
  });
  key = await mesh.keyFor();
  operatorKey = await mesh.keyFor({ name: 'manager', roles: ['approver'] });
  attended = await mesh.clientFor(key);
  operator = await mesh.clientFor(operatorKey);
}, 120_000);

afterAll(async () => {
  await mesh.stop();
  await upstream.close();
});

function approvalIn(reply: Reply<unknown>): ApprovalRequest {
  if (reply.ok || !reply.error.approval) throw new Error(JSON.stringify(reply));
  return reply.error.approval;
}

const idIn = (text: string) => /approval ([\da-f-]{36})/.exec(text)![1]!;
const grant = ({ id }: { id: string }, by = operator) => by.request('approvals.grant', { id });

/** A user and an operator who agree to everything, and the order in which they were asked. */
function agreeing() {
  const asked: string[] = [];
  const confirm = ({ approver }: ApprovalRequest) => asked.push(approver) > 0;
  const onWait = (approval: ApprovalRequest) => void (confirm(approval) && grant(approval));
  return { asked, confirm, waiting: { confirm, onWait, waitForOperatorMs: 50_000 } };
}

describe('a refund', () => {
  test.each([
    [500, ['user']],
    [501, ['user', 'operator']],
    ['20', ['user', 'operator']],
  ])('of %j is put to %j', async (amount, approvers) => {
    const { asked, waiting } = agreeing();
    const note = randomUUID();
    expect(codeOf(await attended.invoke('refund', { amount, note }, waiting))).toBe('ok');
    expect([asked, upstream.writes(note)]).toEqual([approvers, 1]);
  });

  test('from an unattended key needs only the operator, and only above the limit', async () => {
    expect(codeOf(await mesh.agent.invoke('refund', { amount: 500 }))).toBe('ok');
    expect(approvalIn(await mesh.agent.invoke('refund', { amount: 501 })).approver).toBe(
      'operator',
    );
  });

  test.each(['nats', 'http'])('takes one Approval-Id at a time over %s', async (door) => {
    const note = `raw-${door}`;
    const send = async (id?: string): Promise<Reply> => {
      const body = JSON.stringify({ amount: 900, note });
      const headers = {
        Authorization: `Bearer ${key}`,
        'Idempotency-Key': randomUUID(),
        ...(id && { 'Approval-Id': id }),
      };
      if (door === 'nats') return mesh.request('skills.invoke.refund', body, headers);
      const url = `${mesh.httpUrl}/v1/invoke/refund`;
      return (await fetch(url, { method: 'POST', body, headers })).json() as Promise<Reply>;
    };
    const users = approvalIn(await send());
    await grant(users, attended);
    const raced = (await repeat(6, 6, () => send(users.id))).map(approvalIn);
    const operators = approvalIn(await send());
    expect(raced).toEqual(Array(6).fill(operators));
    expect(operators).toMatchObject({ approver: 'operator', earlier: [{ id: users.id }] });
    expect(Date.parse(operators.expires_at) - Date.now()).toBeGreaterThan(47 * HOUR_MS);
    expect(await attended.request('approvals.get', { id: users.id })).toMatchObject({
      state: 'spent',
      followed_by: operators.id,
    });

    await grant(operators);
    const replies = await repeat(6, 6, (index) => send(index % 2 ? users.id : operators.id));
    expect(tally(replies)).toEqual({ ok: 1, APPROVAL_REQUIRED: 5 });
    expect(approvalIn(await send(operators.id)).approver).toBe('user');
    expect(upstream.writes(note)).toBe(1);
  });

  test("is not run by the user's confirmation of a smaller one", async () => {
    const small = approvalIn(await attended.invoke('refund', { amount: 5 }));
    await grant(small, attended);
    const large = await attended.invoke('refund', { amount: 5000 }, { approvalId: small.id });
    expect(codeOf(large)).toBe('FORBIDDEN');
  });
});

test('a high-risk write asks its user, and then an operator', async () => {
  await mesh.admin.request('enable', { name: 'close_account' });
  const { asked, waiting } = agreeing();
  await eventually(async () => (await attended.invoke('close_account', {}, waiting)).ok);
  expect([...new Set(asked)]).toEqual(['user', 'operator']);
});

test('two approvals by an operator need two operators', async () => {
  const send = (approvalId?: string) =>
    attended.invoke('wire', { amount: 900 }, { approvalId, confirm: () => true });
  const first = await grant(approvalIn(await send()));
  const second = approvalIn(await send(first.id));
  expect(codeOf(await operator.send('approvals.grant', { id: second.id }))).toBe('FORBIDDEN');
  await grant(second, mesh.admin);
  expect(codeOf(await send(second.id))).toBe('ok');
});

describe("a model's call", () => {
  /** Calls the tool, and gives the text that the model reads. */
  type Tool = (input: Record<string, unknown>) => Promise<string>;

  async function overMcp(confirm?: () => boolean): Promise<Tool> {
    const client = new Client(
      { name: 'test', version: '1.0.0' },
      {
        capabilities: confirm ? { elicitation: {} } : {},
        versionNegotiation: { mode: { pin: '2026-07-28' } },
      },
    );
    if (confirm) {
      client.setRequestHandler('elicitation/create', () => ({
        action: 'accept',
        content: { ok: confirm() },
      }));
    }
    const requestInit = { headers: { Authorization: `Bearer ${key}` } };
    const url = new URL(`${mesh.httpUrl}/mcp?mode=all`);
    await client.connect(new StreamableHTTPClientTransport(url, { requestInit }));
    return async (input) => {
      const { content } = await client.callTool({ name: 'refund', arguments: input });
      return (content[0] as { text: string }).text;
    };
  }

  const doors: Record<string, (confirm: () => boolean) => Promise<Tool> | Tool> = {
    MCP: overMcp,
    'a toolbox': (confirm) => async (input) =>
      (await new Toolbox(attended, { confirm }).call('refund', JSON.stringify(input), {})).text,
    'the AI SDK': async (confirm) => {
      const { refund } = await aiSdkTools(new Toolbox(attended, { confirm }));
      return async (input) => {
        const output = await refund!.execute!(input, { toolCallId: randomUUID(), messages: [] });
        return (output as { text: string }).text;
      };
    },
  };

  test.each(Object.keys(doors))('through %s asks the user only once', async (door) => {
    let confirmations = 0;
    const call = await doors[door]!(() => ++confirmations > 0);
    const input = { amount: 900, note: randomUUID() };
    const waiting = await call(input);
    expect(waiting).toContain('An operator must approve');
    expect(await call(input)).toBe(waiting);
    await grant({ id: idIn(waiting) });
    expect(await call(input)).toBe(JSON.stringify(input));
    expect([confirmations, upstream.writes(input.note)]).toEqual([1, 1]);

    const refused = { amount: 901 + Object.keys(doors).indexOf(door) };
    await operator.request('approvals.deny', { id: idIn(await call(refused)), reason: 'No.' });
    expect(await call(refused)).toMatch(/^FORBIDDEN.*operator denied/);
    expect(confirmations).toBe(2);
  });

  test('from an MCP client that cannot ask goes on as each person decides elsewhere', async () => {
    const call = await overMcp();
    const input = { amount: 900, note: 'elsewhere' };
    await grant({ id: idIn(await call(input)) }, attended);
    expect(await call(input)).toContain('An operator must approve');
    await grant({ id: idIn(await call(input)) });
    expect(await call(input)).toBe(JSON.stringify(input));
  });

  test('runs a second time only with every approval anew', async () => {
    const { asked, confirm, waiting } = agreeing();
    const toolbox = new Toolbox(attended, { ...waiting, confirmSecondRun: confirm });
    const call = async () =>
      (await toolbox.call('refund_slowly', '{"amount":900,"note":"twice"}', {})).reply;
    expect(codeOf(await call())).toBe('OUTCOME_UNKNOWN');
    const repeated = await call();
    const offered = repeated.ok ? undefined : repeated.error.second_run;
    expect(offered).toMatchObject({
      approver: 'operator',
      summary: expect.stringMatching(/^A SECOND TIME/),
    });
    expect([asked, upstream.writes('twice')]).toEqual([['user', 'operator', 'user'], 1]);
    await grant(offered!);
    await call();
    await eventually(() => upstream.writes('twice') === 2);
  });
});

test('the Python client and its toolbox ask each person once', async () => {
  const env = {
    SKILLBUS_URL: mesh.httpUrl,
    SKILLBUS_KEY: key,
    OPERATOR_KEY: operatorKey,
    PYTHONPATH: join(ROOT, 'clients/python'),
  };
  const script = join(ROOT, 'test/agents/layered_approvals.py');
  const python = new TestProcess('python3', ['-B', script], { env });
  await python.exited;
  expect(python.output).toBe('user operator user operator\n');
  expect(['python', 'python-toolbox'].map((note) => upstream.writes(note))).toEqual([1, 1]);
});

test('the command line confirms, and shows the operator who has agreed', async () => {
  const cli = (as: string, ...args: string[]) =>
    runCli(args, { env: { SKILLBUS_URL: mesh.natsUrl, SKILLBUS_KEY: as } });
  const invoke = ['invoke', 'refund', '{"amount":900,"note":"cli"}'];
  const id = idIn((await cli(key, ...invoke, '--yes')).stderr);
  expect((await cli(operatorKey, 'approvals', 'grant', id)).stdout).toMatch(/Before it +the user/);
  expect((await cli(key, ...invoke, '--approval', id)).code).toBe(0);
});

describe('the broker', () => {
  const subjectOf = (id: string) => `$KV.skillbus_approvals.${id}`;

  async function stored(id: string) {
    const { streams } = await jetstreamManager(mesh.inside);
    return streams.getMessage(STREAM, { last_by_subj: subjectOf(id) });
  }

  async function hoursKept(id: string): Promise<number> {
    const ttl = await eventually(async () => (await stored(id))?.header.get('Nats-TTL'));
    return Math.round(Number.parseInt(ttl) / 3600);
  }

  test('keeps an approval for as long as it, or the one after it, can be used', async () => {
    const { streams } = await jetstreamManager(mesh.inside);
    expect((await streams.info(STREAM)).config.max_age / 1e6).toBeGreaterThan(31 * 24 * HOUR_MS);
    const brief = approvalIn(await attended.invoke('refund', { amount: 7 }));
    const long = approvalIn(
      await attended.invoke('refund', { amount: 777 }, { confirm: () => true }),
    );
    const ids = [brief.id, long.id, long.earlier![0]!.id];
    expect(await Promise.all(ids.map(hoursKept))).toEqual([2, 49, 49]);
  });

  test('drops what release 0.1.0 stored when it is two hours old, and honours it until then', async () => {
    const input = { amount: 888 };
    const { id } = approvalIn(await attended.invoke('refund', input, { confirm: () => true }));
    const stripNew = (name: string, value: unknown) =>
      ['earlier', 'has_ttl'].includes(name) ? undefined : value;
    const old = JSON.stringify((await stored(id))!.json(), stripNew);
    const pastId = randomUUID();
    const longAgo = new Date(Date.now() - 2 * HOUR_MS).toISOString();
    const past = old.replace(id, pastId).replace(/(?<=_at":")[^"]+/g, longAgo);
    await jetstream(mesh.inside).publish(subjectOf(id), old);
    await jetstream(mesh.inside).publish(subjectOf(pastId), past);

    await eventually(async () => (await stored(pastId)) === null);
    await grant({ id });
    expect(codeOf(await attended.invoke('refund', input, { approvalId: id }))).toBe('ok');
  });
});
