// Work that outlasts a request, from start to end, through the official MCP client.
import { createHash, randomBytes } from 'node:crypto';
import type { CallToolResult } from '@modelcontextprotocol/client';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { type Attachment, type Reply, unwrap } from '#protocol';
import { JOB_TOOLS } from '#tool-formats';
import { eventually, TestMesh } from '../support/index.js';
import { connectMcp, type McpCaller, type McpSetup } from '../support/mcp-client.js';
import { skill } from '../support/skill.js';
import { type Gates, startGates } from './gates.js';
import { connectWithTasks } from './tasks-client.js';

const REPORT_BYTES = 20_000_000;
const USER = 'ada';

const REPORT = `async ({ month }, { attachments, progress, signal, variables }) => {
  progress(0.5, 'Adding up the orders');
  await fetch(variables.UPSTREAM + '/held/' + month, { signal });
  const data = Buffer.alloc(${REPORT_BYTES}, month);
  return { file: await attachments.write({ name: 'sales.csv', mediaType: 'text/csv', data }) };
}`;

const READ_PDF = `async ({ file }, { attachments }) => {
  const { createHash } = await import('node:crypto');
  return { sha256: createHash('sha256').update(await attachments.read(file)).digest('hex') };
}`;

let gates: Gates;
let mesh: TestMesh;
let setup: Omit<McpSetup, 'era'>;
let tasks: Awaited<ReturnType<typeof connectWithTasks>>;
/** A client of 2025, which has no tasks. */
let older: McpCaller;

beforeAll(async () => {
  gates = await startGates();
  const write = (name: string, path: string, keys = {}) =>
    skill(name, {
      effect: 'write',
      http: { method: 'POST', url: `${gates.url}/${path}` },
      ...keys,
    });
  const booking = (id: string) => ({
    id,
    skill: `book_${id}`,
    undo: { skill: `cancel_${id}`, input: { booking: '{{ output.id }}' } },
  });
  const workflow = { mode: 'job', effect: 'write', timeout_ms: 3 * 24 * 3_600_000 };
  const manager = { by: 'operator', expires: '48h', summary: 'A desk for {{ input.total }}' };
  mesh = await TestMesh.start({
    gateway: true,
    env: { executor: { SKILLBUS_VAR_UPSTREAM: gates.url } },
    skills: {
      ...skill(
        'sales_report',
        {
          mode: 'job',
          timeout_ms: 600_000,
          variables: ['UPSTREAM'],
          input_schema: { month: 'string' },
          output_schema: { file: 'attachment' },
        },
        REPORT,
      ),
      ...skill('read_pdf', { timeout_ms: 30_000, input_schema: { file: 'attachment' } }, READ_PDF),
      ...write('book_flight', 'flight'),
      ...write('cancel_flight', 'cancel-flight'),
      ...write('book_hotel', 'hotel'),
      ...write('cancel_hotel', 'cancel-hotel'),
      ...skill('book_car', {
        effect: 'write',
        errors: { NO_CAR: { message: 'No car is left.', retryable: false } },
        http: { method: 'POST', url: `${gates.url}/refused`, errors: { 409: 'NO_CAR' } },
      }),
      ...skill('book_trip', {
        ...workflow,
        steps: [booking('flight'), booking('hotel'), { id: 'car', skill: 'book_car' }],
      }),
      ...write('place_order', 'order'),
      ...skill('buy_desk', {
        ...workflow,
        input_schema: { total: 'number' },
        steps: [
          { id: 'manager', approve: manager },
          { id: 'order', skill: 'place_order' },
        ],
      }),
      ...write('refund', 'refund', {
        input_schema: { amount: 'number' },
        approval: ['user', { by: 'operator', if: 'input.amount > `500`' }],
      }),
    },
  });
  setup = { over: 'http', key: mesh.agentKey, user: USER, url: () => mesh.httpUrl };
  [tasks, older] = await Promise.all([
    connectWithTasks(setup),
    connectMcp({ ...setup, era: 'old' }),
  ]);
}, 120_000);

afterAll(async () => {
  await Promise.all([tasks.close(), older.close()]);
  await mesh.stop();
  await gates.close();
});

const sha256 = (bytes: Uint8Array) => createHash('sha256').update(bytes).digest('hex');
const requestsTo = (path: string) => gates.requests.filter(({ url }) => url === path);

function asUser(path: string, init: RequestInit = {}): Promise<Response> {
  const headers = { Authorization: `Bearer ${mesh.agentKey}`, 'On-Behalf-Of': USER };
  return fetch(new URL(path, mesh.httpUrl), { ...init, headers });
}

describe('a long report', () => {
  it('shows its progress, and ends with a link to its 20 MB file', async () => {
    const task = await tasks.waitFor(await tasks.start('sales_report', { month: 'may' }), (now) => {
      if (now.statusMessage === 'Progress: 50%. Adding up the orders') gates.open('may');
    });
    const { content, structuredContent } = (task as { result: unknown }).result as CallToolResult;
    const { file } = structuredContent as { file: Attachment };
    expect(content).toContainEqual(
      expect.objectContaining({ type: 'resource_link', name: 'sales.csv', size: REPORT_BYTES }),
    );
    const bytes = await (await asUser(`/v1/attachments/${file.attachment_id}`)).arrayBuffer();
    expect(sha256(new Uint8Array(bytes))).toBe(sha256(Buffer.alloc(REPORT_BYTES, 'may')));
  });

  it('can be cancelled by a model whose client has no tasks', async () => {
    const hasty = await connectMcp({ ...setup, era: 'old', waitMs: 100 });
    const { error } = await hasty.call('sales_report', { month: 'june' });
    await hasty.close();
    await gates.reached('june');
    const cancelled = await older.call(JOB_TOOLS.cancel.name, { job_id: error!.job!.id });
    expect(cancelled.error?.code).toBe('CALL_CANCELLED');
    await gates.left('june');
  });
});

describe('a PDF of 900 kB', () => {
  it('is uploaded by the host, and reaches the skill whole by its id', async () => {
    const body = randomBytes(900_000);
    const uploaded = await asUser('/v1/attachments?name=contract.pdf', { method: 'POST', body });
    const { attachment_id } = unwrap((await uploaded.json()) as Reply<Attachment>);
    const { text } = await older.call('read_pdf', { file: { attachment_id } });
    expect(JSON.parse(text)).toEqual({ sha256: sha256(body) });
  });
});

describe('a trip whose car fails', () => {
  it('cancels the hotel and then the flight, tells the model so, and can be tried again', async () => {
    const { text, error } = await older.call('book_trip', {});
    expect(error).toMatchObject({ undone: ['hotel', 'flight'], not_undone: [] });
    expect(text).toMatch(/No car is left.*These steps were undone: hotel, flight\./s);
    const undos = gates.requests.filter(({ url }) => url.startsWith('/cancel-'));
    expect(undos.map(({ url, body }) => [url, JSON.parse(body)])).toEqual([
      ['/cancel-hotel', { booking: 'hotel-1' }],
      ['/cancel-flight', { booking: 'flight-1' }],
    ]);

    await eventually(async () => !(await older.call('book_trip', {})).meta.deduplicated);
    expect([requestsTo('/flight').length, requestsTo('/cancel-flight').length]).toEqual([2, 2]);
  });
});

describe('a manager who approves later', () => {
  it('moves the job on after a restart, with no new call from the client', async () => {
    const id = await tasks.start('buy_desk', { total: 900 });
    const { error, text } = await older.call('buy_desk', { total: 900 });
    expect(error?.job).toMatchObject({ id, approval: { approver: 'operator' } });
    expect(text).toMatch(/NOT finished.*An operator must approve.*A desk for 900/s);

    await mesh.service('router').restart('SIGKILL');
    expect(requestsTo('/order')).toEqual([]);
    const approval = error!.job!.approval!;
    await eventually(
      async () => (await mesh.admin.send('approvals.grant', { id: approval.id })).ok,
    );
    expect(await tasks.waitFor(id)).toMatchObject({
      status: 'completed',
      result: { content: [{ text: '{"id":"order-1"}' }] },
    });
    expect(requestsTo('/order')).toHaveLength(1);
  });
});

describe('a refund', () => {
  it('needs the user always, and an operator only above 500', async () => {
    const questions: string[] = [];
    const client = await connectMcp({
      ...setup,
      era: 'new',
      key: await mesh.keyFor({ permissions: ['*'] }),
      person: (question) => ({ ok: questions.push(question) > 0 }),
    });
    const refunded = () => requestsTo('/refund').map(({ body }) => JSON.parse(body));

    expect((await client.call('refund', { amount: 500 })).error).toBeUndefined();
    const { approval } = (await client.call('refund', { amount: 501 })).error!;
    expect(approval?.approver).toBe('operator');
    expect(refunded()).toEqual([{ amount: 500 }]);

    await mesh.admin.request('approvals.grant', { id: approval!.id });
    expect((await client.call('refund', { amount: 501 })).error).toBeUndefined();
    expect(refunded()).toEqual([{ amount: 500 }, { amount: 501 }]);
    expect(questions).toHaveLength(2);
    await client.close();
  });
});
