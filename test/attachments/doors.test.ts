import { execFile } from 'node:child_process';
import { createHash, randomBytes } from 'node:crypto';
import { readFile, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { gzipSync } from 'node:zlib';
import { Client, type ResourceLink } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import type { Attachment } from '#client';
import { unwrap } from '#protocol';
import { Toolbox } from '#tools';
import {
  type MockUpstream,
  removeFolder,
  runCli,
  startUpstream,
  temporaryFolder,
  TestMesh,
} from '../support/index.js';
import { CLIENT_INFO, newTransportFor } from '../support/mcp-client.js';
import { CLI, ROOT } from '../support/paths.js';
import { skill } from '../support/skill.js';

const UPLOAD = 'skillbus_upload_file';
const PDF = randomBytes(900_000);
const PNG = Buffer.concat([Buffer.from('89504e470d0a1a0a', 'hex'), randomBytes(100)]);
const LARGE_TEXT = randomBytes(700_000).toString('hex');

const schema = { file: 'attachment' };
const roomy = { timeout_ms: 30_000 };
const ECHO = skill(
  'echo',
  {
    input_schema: { ...schema, note: { type: 'string', required: false } },
    output_schema: schema,
    ...roomy,
  },
  `async ({ file, note }, { attachments }) =>
    ({ note, file: await attachments.write({ name: file.name, data: attachments.stream(file) }) })`,
);

let mesh: TestMesh;
let upstream: MockUpstream;
let folder: string;

beforeAll(async () => {
  upstream = await startUpstream(({ url }, response) => {
    if (!url.startsWith('/files/')) return {};
    if (url.endsWith('absent')) return response.writeHead(404).end();
    if (url.endsWith('broken')) return response.write('part', () => response.destroy()) && response;
    const isZipped = url.endsWith('zipped');
    return response
      .writeHead(200, {
        'Content-Type': 'text/csv; charset=utf-8',
        'Content-Disposition': `attachment; filename="x.csv"; filename*=UTF-8''..%2F%E8%A1%A8.csv`,
        ...(isZipped && { 'Content-Encoding': 'gzip' }),
      })
      .end(isZipped ? gzipSync(LARGE_TEXT) : LARGE_TEXT);
  });
  const post = { method: 'POST', url: `${upstream.url}/in` };
  mesh = await TestMesh.start({
    gateway: true,
    skills: {
      ...ECHO,
      ...skill('send_form', {
        ...roomy,
        input_schema: { files: 'attachment[]', title: 'string' },
        http: { ...post, send: 'multipart' },
      }),
      ...skill('send_raw', {
        ...roomy,
        input_schema: schema,
        http: { ...post, send: 'raw', body: '{file}' },
      }),
      ...skill('fetch_file', {
        ...roomy,
        input_schema: { id: 'string' },
        output_schema: 'attachment',
        errors: { NO_FILE: 'There is no such file.' },
        http: {
          url: `${upstream.url}/files/{id}`,
          receive: 'attachment',
          errors: { 404: 'NO_FILE' },
        },
      }),
    },
  });
  folder = await temporaryFolder({ 'shared/.env': 'secret', 'private.txt': 'secret' });
  await writeFile(join(folder, 'shared/scan.pdf'), PDF);
  await symlink(join(folder, 'private.txt'), join(folder, 'shared/link.txt'));
});
afterAll(() => Promise.all([mesh.stop(), upstream.close(), removeFolder(folder)]));

const sha256 = (bytes: Uint8Array | string) => createHash('sha256').update(bytes).digest('hex');
const upload = (name: string, data: string | Buffer, user?: string) =>
  mesh.agent.attachments.upload({ name, data }, { user });
const meshEnv = () => ({ SKILLBUS_URL: mesh.httpUrl, SKILLBUS_KEY: mesh.agentKey });

describe('an HTTP skill', () => {
  it('sends files in a multipart form', async () => {
    const files = [await upload('表 "1".csv', LARGE_TEXT), await upload('b.txt', 'b')];
    unwrap(await mesh.agent.invoke('send_form', { files, title: 'two' }));
    const { headers, body } = upstream.requests.at(-1)!;
    const response = new Response(body, { headers: { 'content-type': headers['content-type']! } });
    // eslint-disable-next-line @typescript-eslint/no-deprecated -- only for servers' large bodies
    const form = await response.formData();
    const parts = form.getAll('files') as File[];
    expect(form.get('title')).toBe('two');
    expect(parts.map(({ name, type }) => [name, type])).toEqual([
      ['表 "1".csv', 'text/csv'],
      ['b.txt', 'text/plain'],
    ]);
    expect(sha256(await parts[0]!.text())).toBe(sha256(LARGE_TEXT));
  });

  it('sends a file as the whole body', async () => {
    unwrap(await mesh.agent.invoke('send_raw', { file: await upload('a.csv', LARGE_TEXT) }));
    const { headers, body } = upstream.requests.at(-1)!;
    expect(headers).toMatchObject({ 'content-type': 'text/csv', 'content-length': '1400000' });
    expect(sha256(body)).toBe(sha256(LARGE_TEXT));
  });

  it.each(['plain', 'zipped'])('receives a %s file that is larger than any output', async (id) => {
    const file = unwrap(await mesh.agent.invoke<Attachment>('fetch_file', { id }));
    expect(file).toMatchObject({ name: '表.csv', media_type: 'text/csv' });
    expect(sha256(await mesh.agent.attachments.read(file))).toBe(sha256(LARGE_TEXT));
  });

  it('takes neither an error nor half of a file for the file', async () => {
    const fetching = (id: string) => mesh.agent.invoke('fetch_file', { id });
    expect(await fetching('absent')).toMatchObject({ error: { code: 'NO_FILE' } });
    expect(await fetching('broken')).toMatchObject({
      error: { message: expect.stringContaining('connection') },
    });
  });
});

describe('MCP', () => {
  async function connect(transport: Parameters<Client['connect']>[0]) {
    const client = new Client(CLIENT_INFO);
    await client.connect(transport);
    onTestFinished(() => client.close());
    return client;
  }
  const overHttp = (user: string) =>
    connect(newTransportFor({ over: 'http', key: mesh.agentKey, user, url: () => mesh.httpUrl }));

  async function echoed(client: Client, given: Record<string, unknown>) {
    const { content } = await client.callTool({ name: UPLOAD, arguments: given });
    const file = JSON.parse((content[0] as { text: string }).text) as Attachment;
    return (await client.callTool({ name: 'echo', arguments: { file } })).content;
  }

  async function bytesAt(client: Client, content: unknown[]) {
    const { contents } = await client.readResource({ uri: (content.at(-1) as ResourceLink).uri });
    return Buffer.from((contents[0] as { blob: string }).blob, 'base64');
  }

  it("takes a PDF over HTTP, and links to a file that only the call's user can read", async () => {
    const client = await overHttp('ann');
    const { tools } = await client.listTools();
    const { properties } = tools.find(({ name }) => name === UPLOAD)!.inputSchema;
    expect(properties).not.toHaveProperty('path');

    const content = await echoed(client, { name: 'scan.pdf', base64: PDF.toString('base64') });
    expect(content).toMatchObject([{ type: 'text' }, { type: 'resource_link', name: 'scan.pdf' }]);
    expect(sha256(await bytesAt(client, content))).toBe(sha256(PDF));
    await expect(bytesAt(await overHttp('bob'), content)).rejects.toThrow(/not found/i);
  });

  it('shows an image as an image, but not a file that only claims to be one', async () => {
    const client = await overHttp('ann');
    const data = PNG.toString('base64');
    expect(await echoed(client, { name: 'a.png', base64: data })).toMatchObject([
      { type: 'text' },
      { type: 'image', mimeType: 'image/png', data },
      { type: 'resource_link' },
    ]);
    expect(await echoed(client, { name: 'a.png', text: 'no image' })).toHaveLength(2);
  });

  it('takes a path over stdio, only in a folder that its host has named', async () => {
    const args = [CLI, 'mcp', '--mode', 'search', '--files', join(folder, 'shared')];
    const client = await connect(
      new StdioClientTransport({ command: process.execPath, args, env: meshEnv() }),
    );
    expect((await client.listTools()).tools.map(({ name }) => name)).toContain(UPLOAD);
    const content = await echoed(client, { path: 'scan.pdf' });
    expect(sha256(await bytesAt(client, content))).toBe(sha256(PDF));

    for (const path of ['../private.txt', join(folder, 'private.txt'), 'link.txt', '.env', '.']) {
      expect(await client.callTool({ name: UPLOAD, arguments: { path } })).toMatchObject({
        isError: true,
        content: [{ text: expect.stringContaining('path must name a file') }],
      });
    }
  });
});

it("gives a toolbox's model the image, and its host the attachment", async () => {
  const input = { file: await upload('a.png', PNG, 'ann') };
  const toolbox = new Toolbox(mesh.agent, { user: 'ann' });
  const result = await toolbox.run({ type: 'tool_use', id: '1', name: 'echo', input });
  expect(result.attachments).toMatchObject([{ name: 'a.png' }]);
  expect(result.message.content[1]).toMatchObject({ source: { data: PNG.toString('base64') } });
});

it('uploads, downloads and shows files in Python', async () => {
  const script = `
import hashlib, json, sys
from skillbus import Skillbus, Toolbox
client = Skillbus()
with open(sys.argv[1], "rb") as source:
    file = client.attachments.upload("scan.pdf", source, user="ann")
copy = client.invoke("echo", {"file": file}, user="ann").unwrap()["file"]
image = client.attachments.upload("a.png", bytearray.fromhex(sys.argv[2]), user="ann")
call = {"type": "tool_use", "id": "1", "name": "echo", "input": {"file": image}}
shown = Toolbox(client, user="ann").run(call).media
print(json.dumps([hashlib.sha256(client.attachments.read(copy, user="ann")).hexdigest(), shown]))
`;
  const args = ['-B', '-c', script, join(folder, 'shared/scan.pdf'), PNG.toString('hex')];
  const env = { ...process.env, ...meshEnv(), PYTHONPATH: join(ROOT, 'clients/python') };
  const { stdout } = await promisify(execFile)('python3', args, { env });
  expect(JSON.parse(stdout)).toEqual([
    sha256(PDF),
    [{ type: 'image', mimeType: 'image/png', data: PNG.toString('base64') }],
  ]);
});

describe('the command line', () => {
  it("uploads a file that an input names, and saves the answer's beside those that are there", async () => {
    const input = JSON.stringify({ file: '@shared/scan.pdf', note: '@ann' });
    const args = ['invoke', 'echo', input, '--user', 'ann', '--save', 'shared'];
    const { stdout } = await runCli(args, { cwd: folder, env: meshEnv() });
    expect(JSON.parse(stdout)).toMatchObject({ note: '@ann', file: { size: PDF.length } });
    expect(sha256(await readFile(join(folder, 'shared/scan-2.pdf')))).toBe(sha256(PDF));
  });

  it("runs a skill's cases with the files that they name", async () => {
    const skills = await temporaryFolder({
      ...ECHO,
      'echo/v1.0.0/tests/a.txt': 'four',
      'echo/v1.0.0/tests/cases.yaml':
        "- { name: copies, input: { file: '@a.txt' }, expect: { output: { file: { size: 4 } } } }",
    });
    onTestFinished(() => removeFolder(skills));
    const { code, stdout } = await runCli(['test', skills, '--json']);
    expect({ code, stdout }).toMatchObject({ code: 0, stdout: expect.stringContaining('copies') });
    expect(stdout).not.toContain('It needs a file');
  });
});
