import { createHash, randomBytes } from 'node:crypto';
import { request as httpRequest } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { jetstreamManager } from '@nats-io/jetstream';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import type { Attachment, Skillbus } from '#client';
import { ATTACHMENT_CHUNK_BYTES, MEBIBYTE, type Reply, unwrap } from '#protocol';
import { eventually, TestMesh } from '../support/index.js';
import { codeOf, recordsOf, skill } from '../support/skill.js';

const MAX_BYTES = 3 * MEBIBYTE;
const QUOTA_BYTES = 24 * MEBIBYTE;
const DAY_MS = 86_400_000;
const RECEIVE_TIMEOUT_MS = 3000;

const takes = { input_schema: { file: 'attachment' } };
const gives = { output_schema: { file: 'attachment' } };
const roomy = { timeout_ms: 30_000 };

const PYTHON_COPY = `
async def execute(input, ctx):
    async def chunks():
        async for chunk in ctx.attachments.stream(input["file"]):
            yield chunk
    return {"file": await ctx.attachments.write(name="copy.bin", data=chunks())}
`;
const PYTHON_UPPER = `
def execute(input, ctx):
    text = ctx.attachments.read(input["file"]).decode()
    return {"file": ctx.attachments.write(name="upper", media_type="text/plain", data=text.upper())}
`;

const SKILLS = {
  ...skill(
    'copy',
    { ...takes, ...gives, ...roomy },
    `async ({ file }, { attachments }) =>
      ({ file: await attachments.write({ name: 'copy.bin', data: attachments.stream(file) }) })`,
  ),
  ...skill('python_copy', { ...takes, ...gives, ...roomy }),
  'python_copy/v1.0.0/run.py': PYTHON_COPY,
  ...skill('python_upper', { ...takes, ...gives, ...roomy }),
  'python_upper/v1.0.0/run.py': PYTHON_UPPER,
  ...skill(
    'small_pdf',
    {
      input_schema: {
        file: { type: 'attachment', max_size: 10, media_types: ['application/pdf'] },
      },
      ...roomy,
    },
    '(input) => input',
  ),
  ...skill(
    'file_it',
    { effect: 'write', ...takes, ...roomy },
    'async ({ file }, ctx) => ({ text: String(await ctx.attachments.read(file)) })',
  ),
  ...skill(
    'hand_out',
    { input_schema: { id: 'string' }, ...gives, ...roomy },
    '({ id }) => ({ file: { attachment_id: id } })',
  ),
  ...skill(
    'peek',
    {
      input_schema: { id: 'string' },
      output_schema: { file: { type: 'attachment', required: false } },
      ...roomy,
    },
    'async ({ id }, ctx) => ({ code: await ctx.attachments.read(id).then(() => "ok", (error) => error.code) })',
  ),
  ...skill(
    'cached_report',
    { ...gives, cache: { ttl: '10m', scope: 'shared' }, ...roomy },
    `async (_, ctx) => ({ file: await ctx.attachments.write({ name: 'report.csv', data: 'a,b' }) })`,
  ),
  ...skill(
    'quote_report',
    { dependencies: ['cached_report'], ...roomy },
    `async (_, ctx) => String(await ctx.attachments.read((await ctx.invoke('cached_report')).file))`,
  ),
  ...skill(
    'copy_later',
    { mode: 'job', ...takes, ...gives, timeout_ms: 3 * DAY_MS },
    `async ({ file }, { attachments }) =>
      ({ file: await attachments.write({ name: 'copy.bin', data: attachments.stream(file) }) })`,
  ),
  ...skill(
    'keep_secret',
    { input_schema: { file: { type: 'attachment', sensitive: true } }, ...roomy },
    '({ file }, ctx) => ctx.attachments.read(file).then(({ length }) => length > 0)',
  ),
  ...skill('copy_in_workflow', {
    mode: 'job',
    ...takes,
    timeout_ms: 20 * DAY_MS,
    steps: [{ id: 'copy', skill: 'copy_later', input: { file: '{{ input.file }}' } }],
    result: { id: '{{ steps.copy.file.attachment_id }}' },
    output_schema: { id: 'string' },
  }),
  ...skill('copy_twice', {
    ...takes,
    ...gives,
    ...roomy,
    steps: [
      { id: 'first', skill: 'copy', input: { file: '{{ input.file }}' } },
      { id: 'second', skill: 'copy', input: { file: '{{ steps.first.file }}' } },
    ],
  }),
};

let mesh: TestMesh;
let agent: Skillbus;

beforeAll(async () => {
  mesh = await TestMesh.start({
    skills: SKILLS,
    gateway: true,
    routers: 2,
    env: {
      router: {
        SKILLBUS_MAX_ATTACHMENT_BYTES: String(MAX_BYTES),
        SKILLBUS_ATTACHMENT_QUOTA_BYTES: String(QUOTA_BYTES),
      },
      gateway: { SKILLBUS_HTTP_RECEIVE_TIMEOUT_MS: String(RECEIVE_TIMEOUT_MS) },
    },
  });
  agent = mesh.agent;
});
afterAll(() => mesh.stop());

const sha256 = (bytes: Uint8Array | string) => createHash('sha256').update(bytes).digest('hex');
const text = (data: string, name = 'a.txt', user?: string) =>
  agent.attachments.upload({ name, data }, { user });
const fileIn = (reply: Reply<unknown>) => (unwrap(reply) as { file: Attachment }).file;
const refusal = (work: Promise<unknown>) =>
  work.then(
    () => 'ok',
    (error: unknown) => (error as { code: string }).code,
  );

function http(path: string, init: RequestInit = {}, headers: Record<string, string> = {}) {
  const all = { Authorization: `Bearer ${mesh.agentKey}`, ...headers };
  return fetch(`${mesh.httpUrl}/v1/attachments${path}`, { ...init, headers: all, duplex: 'half' });
}

async function post(name: string, body: RequestInit['body'], headers?: Record<string, string>) {
  const response = await http(
    `?name=${encodeURIComponent(name)}`,
    { method: 'POST', body },
    headers,
  );
  return (await response.json()) as Reply<Attachment>;
}

async function storedChunks(id: string) {
  const { streams } = await jetstreamManager(mesh.inside);
  const filter = { subjects_filter: `mesh.chunks.${id}.*` };
  return Object.keys((await streams.info('SKILLBUS_ATTACHMENTS', filter)).state.subjects ?? {});
}

describe('a file', () => {
  const bytes = randomBytes(2 * ATTACHMENT_CHUNK_BYTES + 1234);

  it.each(['copy', 'python_copy', 'copy_twice'])(
    'passes from HTTP through %s and back',
    async (name) => {
      const file = unwrap(await post('scan.pdf', bytes));
      expect(file).toEqual({
        attachment_id: expect.any(String),
        name: 'scan.pdf',
        media_type: 'application/pdf',
        size: bytes.length,
      });
      const copy = fileIn(await agent.invoke(name, { file }));
      const response = await http(`/${copy.attachment_id}`);
      expect(response.headers.get('content-length')).toBe(String(bytes.length));
      expect(sha256(Buffer.from(await response.arrayBuffer()))).toBe(sha256(bytes));
    },
  );

  it('is read and written by a plain Python function', async () => {
    const upper = fileIn(await agent.invoke('python_upper', { file: await text('größe') }));
    expect(upper).toMatchObject({ media_type: 'text/plain', size: 7 });
    expect(String(await agent.attachments.read(upper))).toBe('GRÖSSE');
  });

  it('may be empty', async () => {
    const copy = fileIn(await agent.invoke('copy', { file: unwrap(await post('empty', '')) }));
    expect(await (await http(`/${copy.attachment_id}`)).text()).toBe('');
  });

  it('leaves its hash in the audit trail, and not its bytes', async () => {
    const file = await text('only in the store');
    const reply = await agent.invoke('copy', { file: { attachment_id: file.attachment_id } });
    const [record] = await eventually(async () => {
      const records = await recordsOf(mesh, { request_id: reply.meta.request_id });
      expect(records).toHaveLength(1);
      return records;
    });
    expect(record!.attachments).toEqual(
      [file, fileIn(reply)].map(({ attachment_id }) => ({
        attachment_id,
        sha256: sha256('only in the store'),
      })),
    );
    expect(JSON.stringify(record)).not.toContain('only in the store');
  });

  it('leaves not even that if its field is sensitive', async () => {
    const file = await text('secret', 'diagnosis.txt');
    const { meta } = await agent.invoke('keep_secret', { file });
    const record = await eventually(
      async () => (await recordsOf(mesh, { request_id: meta.request_id }))[0],
    );
    expect(record).toMatchObject({ outcome: 'ok', attachments: [] });
    expect(JSON.stringify(record)).not.toMatch(/att_|diagnosis\.txt/);
  });

  it('gives the same answer in a replay, where its copy has another id', async () => {
    const { meta } = await agent.invoke('copy', { file: await text('again') });
    const replay = await eventually(() =>
      mesh.admin.request('replay', { request_id: meta.request_id }),
    );
    expect(replay).toMatchObject({ verdict: 'same', differences: [] });
  });
});

describe('a call', () => {
  it('gets the true name, type and size, and is held to its bounds by those', async () => {
    const lie = { name: 'x.pdf', media_type: 'application/pdf', size: 1 };
    const send = async (file: Attachment) =>
      agent.invoke('small_pdf', { file: { ...file, ...lie } });
    const fitting = await text('%PDF', 'true.pdf');
    expect(fileIn(await send(fitting))).toEqual(fitting);
    expect(await send(await text('more than ten bytes', 'big.pdf'))).toMatchObject({
      error: { code: 'INVALID_INPUT', details: [{ path: '/file/size' }] },
    });
    expect(await send(await text('text'))).toMatchObject({
      error: { code: 'INVALID_INPUT', details: [{ path: '/file/media_type' }] },
    });
  });

  it('cannot use the file of another caller or end user', async () => {
    const file = await text('of ann', 'a.txt', 'ann');
    const other = await mesh.clientFor({});
    const tries = [
      [agent, 'ann', 'ok', 'ok'],
      [agent, 'bob', 'INVALID_INPUT', 'NOT_FOUND'],
      [agent, undefined, 'INVALID_INPUT', 'NOT_FOUND'],
      [other, 'ann', 'INVALID_INPUT', 'NOT_FOUND'],
    ] as const;
    for (const [client, user, called, read] of tries) {
      expect(codeOf(await client.invoke('copy', { file }, { user }))).toBe(called);
      expect(await refusal(client.attachments.read(file, { user }))).toBe(read);
    }
    expect(await refusal(other.attachments.delete(file, { user: 'ann' }))).toBe('NOT_FOUND');
  });

  it("cannot hand out another user's file", async () => {
    const file = await text('of ann', 'a.txt', 'ann');
    const input = { id: file.attachment_id };
    expect(fileIn(await agent.invoke('hand_out', input, { user: 'ann' }))).toEqual(file);
    expect(codeOf(await agent.invoke('hand_out', input, { user: 'bob' }))).toBe('INVALID_OUTPUT');
  });

  it("lets its handler read none of the caller's files but those in its input", async () => {
    const { attachment_id: id } = await text('not passed');
    expect(unwrap(await agent.invoke('peek', { id }))).toEqual({ code: 'NOT_FOUND' });
  });

  it('gets the outcome of its write again after the file has been deleted', async () => {
    const file = await text('once');
    const send = (idempotencyKey: string) => agent.invoke('file_it', { file }, { idempotencyKey });
    const first = await send('first');
    await agent.attachments.delete(file);
    expect(await send('first')).toMatchObject({
      output: { text: 'once' },
      meta: { repeat_of: first.meta.request_id },
    });
    expect(codeOf(await send('second'))).toBe('INVALID_INPUT');
  });

  it('lets its handler read the file of a skill that it invokes, also from the cache', async () => {
    for (let round = 0; round < 4; round++)
      expect(unwrap(await agent.invoke('quote_report'))).toBe('a,b');
  });

  it("keeps a job's files for a day beyond its timeout", async () => {
    const [file, began] = [await text('for long'), Date.now()];
    const copy = fileIn(await agent.invoke('copy_later', { file }));
    for (const each of [file, copy]) {
      const { expires_at } = await agent.attachments.get(each);
      expect(Date.parse(expires_at)).toBeGreaterThan(began + 4 * DAY_MS);
    }
  });

  it('keeps the file of a step that is a job for as long as the whole workflow may run', async () => {
    const [file, began] = [await text('for longer'), Date.now()];
    const { id } = unwrap(await agent.invoke<{ id: string }>('copy_in_workflow', { file }));
    const { expires_at } = await agent.attachments.get(id);
    expect(Date.parse(expires_at)).toBeGreaterThan(began + 20 * DAY_MS);
  });

  it('gets a cached file only if it is its own, and still there', async () => {
    const report = (user: string) => agent.invoke('cached_report', {}, { user });
    const cached = await eventually(async () => {
      const reply = await report('ann');
      expect(reply.meta.source).toBe('cache');
      return fileIn(reply);
    });
    await agent.attachments.delete(cached, { user: 'ann' });
    for (const user of ['ann', 'bob', 'ann', 'bob', 'ann', 'ann']) {
      expect(String(await agent.attachments.read(fileIn(await report(user)), { user }))).toBe(
        'a,b',
      );
    }
  });
});

describe('an upload', () => {
  it('is refused by its length, before its bytes are sent', async () => {
    const status = await new Promise((resolve, reject) => {
      const headers = { Authorization: `Bearer ${mesh.agentKey}`, 'Content-Length': MAX_BYTES + 1 };
      const request = httpRequest(`${mesh.httpUrl}/v1/attachments`, { method: 'POST', headers });
      request.on('error', reject).on('response', ({ statusCode }) => {
        resolve(statusCode);
        request.destroy();
      });
      request.flushHeaders();
    });
    expect(status).toBe(413);
  });

  it('of unknown length is cut off at the limit, and gives its room back', async () => {
    const client = await mesh.clientFor({});
    const stream = (bytes: number) => ({ name: 'a', data: [Buffer.alloc(bytes)] });
    expect(await refusal(client.attachments.upload(stream(MAX_BYTES + 1)))).toBe('TOO_LARGE');

    // Reserving is enough to use a quota up.
    const reserve = () => client.send('attachments.create', { name: 'a', size: MAX_BYTES });
    const replies = await Promise.all(Array.from({ length: 12 }, reserve));
    const granted = replies.filter((reply) => reply.ok);
    expect(granted).toHaveLength(QUOTA_BYTES / MAX_BYTES);
    expect(await refusal(client.attachments.upload(stream(1)))).toBe('RATE_LIMITED');
    await client.attachments.delete(granted[0]!.output);
    expect(await refusal(client.attachments.upload(stream(1)))).toBe('ok');
  });

  it('is refused if its bytes are not those that its sender hashed', async () => {
    const digest = (data: string) => ({
      'Content-Digest': `sha-256=:${createHash('sha256').update(data).digest('base64')}:`,
    });
    expect(codeOf(await post('a', 'right', digest('right')))).toBe('ok');
    expect(codeOf(await post('a', 'wrong', digest('right')))).toBe('BAD_REQUEST');
  });

  it('cannot end with a gap, or change once it has ended', async () => {
    const { attachment_id } = await agent.request('attachments.create', { name: 'a' });
    const write = (index: number) =>
      agent.send('attachments.write', { attachment_id, index, data: btoa('x') });
    await write(1);
    const size = ATTACHMENT_CHUNK_BYTES + 1;
    expect(codeOf(await agent.send('attachments.finish', { attachment_id, size }))).toBe(
      'BAD_REQUEST',
    );

    const file = await text('x');
    const again = { attachment_id: file.attachment_id, index: 0, data: btoa('y') };
    expect(codeOf(await agent.send('attachments.write', again))).toBe('CONFLICT');
  });

  it('may take longer than other requests, while its bytes keep coming', async () => {
    async function* slowly() {
      for (let ms = 0; ms < RECEIVE_TIMEOUT_MS + 1500; ms += 100)
        yield await sleep(100, Buffer.from('x'));
    }
    expect(await post('slow', slowly())).toMatchObject({ output: { size: 45 } });
  });
});

describe('a download', () => {
  it('is never a page of the gateway, and has a safe name', async () => {
    const html = { 'Content-Type': 'text/html' };
    const file = unwrap(await post('../"a";\u202eb 发票.html', '<script></script>', html));
    const { headers } = await http(`/${file.attachment_id}`);
    expect(headers.get('content-disposition')).toBe(
      `attachment; filename="_a__b __.html"; filename*=UTF-8''%22a%22%3Bb%20%E5%8F%91%E7%A5%A8.html`,
    );
    expect(headers.get('content-security-policy')).toContain('sandbox');
    expect(headers.get('x-content-type-options')).toBe('nosniff');
  });

  it('finds nothing after a deletion, which removes the bytes', async () => {
    const { attachment_id: id } = await text('gone');
    expect(await storedChunks(id)).toHaveLength(1);
    expect((await http(`/${id}`, { method: 'DELETE' })).status).toBe(200);
    const response = await http(`/${id}`);
    expect(response.status).toBe(404);
    expect(await response.json()).toMatchObject({ error: { code: 'NOT_FOUND' } });
    expect(await storedChunks(id)).toEqual([]);
  });

  it('fails if the stored bytes have changed', async () => {
    const { attachment_id: id } = await text('good');
    await mesh.inside.request(`mesh.chunks.${id}.0`, 'evil');
    await expect(agent.attachments.read(id)).rejects.toThrow('damaged');
  });
});

it('expires an attachment, unless a write needs it', async () => {
  for (const router of mesh.replicas('router')) await router.stop();
  await mesh.add('router', { SKILLBUS_ATTACHMENT_TTL_MS: '4000' });
  const used = await text('used');
  unwrap(await agent.invoke('file_it', { file: used }));
  const unused = await text('unused');

  await eventually(async () => (await storedChunks(unused.attachment_id)).length === 0);
  expect(await refusal(agent.attachments.get(unused))).toBe('NOT_FOUND');
  expect(String(await agent.attachments.read(used))).toBe('used');
});
