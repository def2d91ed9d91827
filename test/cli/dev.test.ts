import { execFile } from 'node:child_process';
import { chmod, mkdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { connect, type Reply, type Skillbus } from '#client';
import {
  CLI,
  descendantsOf,
  type DevAddresses,
  eventually,
  isRunning,
  removeFolder,
  runCli,
  sourcesOf,
  spawnCli,
  startUpstream,
  temporaryFolder,
  TestProcess,
  whenReady,
  writeFiles,
} from '../support/index.js';

const ANY_PORTS = ['--port', '0', '--nats-port', '0'];
const shell = promisify(execFile);

const contract = (name: string, extra = '') => `---
name: ${name}
version: 1.0.0
description: A skill for a test.
effect: read
${extra}
---
`;
const returning = (value: string) => `export default (input, ctx) => (${value});\n`;

const started: TestProcess[] = [];
let root: string;

function spawnDev(cwd: string, args: string[]): TestProcess {
  const dev = spawnCli(['dev', ...ANY_PORTS, ...args], {
    cwd,
    env: { SKILLBUS_ALLOWED_HOSTS: '127.0.0.1' },
  });
  started.push(dev);
  return dev;
}

async function pasteSampleCall(dev: TestProcess): Promise<Reply> {
  await dev.until(() => dev.stdout.includes('Ctrl-C'));
  const [command] = /curl [^]*?\n\n/.exec(dev.stdout)!;
  // Stands in for curl, which a machine with only Node lacks, and shows what the shell passed it.
  const { stdout } = await shell('sh', ['-c', `curl() { printf '%s\\0' "$@"; }\n${command}`]);
  const [url, ...args] = stdout.split('\0');
  const valuesOf = (flag: string) => args.filter((_, index) => args[index - 1] === flag);
  const headers = valuesOf('-H').map((header) => header.split(': '));
  const response = await fetch(url!, { method: 'POST', headers, body: valuesOf('-d')[0] });
  return (await response.json()) as Reply;
}

async function expectAllToEnd(processes: { pid: number }[]): Promise<void> {
  expect(processes.length).toBeGreaterThan(0);
  await eventually(() => processes.every(({ pid }) => !isRunning(pid)));
}

beforeAll(async () => {
  root = await temporaryFolder();
});

afterAll(async () => {
  await Promise.all(started.map((dev) => dev.stop('SIGKILL')));
  await removeFolder(root);
});

describe('skillbus dev on a folder of skills', () => {
  let project: string;
  let dev: TestProcess;
  let mesh: DevAddresses;
  let agent: Skillbus;
  let admin: Skillbus;

  const edit = (files: Record<string, string>) => writeFiles(join(project, 'skills'), files);
  const outputOf = async (name: string, input = {}) => {
    const reply = await agent.invoke(name, input);
    return reply.ok ? reply.output : reply.error.code;
  };

  async function start(): Promise<void> {
    dev = spawnDev(project, ['--json']);
    mesh = await whenReady(dev);
    agent = await connect({ url: mesh.http_url, key: mesh.agent_key });
    admin = await connect({ url: mesh.http_url, key: mesh.admin_key });
  }

  beforeAll(async () => {
    project = join(root, 'project');
    const example = `examples: [{ input: { text: "it's $HOME \`id\` 好" } }]`;
    const echo = `requires_user: true\ninput_schema: { text: string }\n${example}`;
    await edit({
      '.env': '\uFEFFSKILLBUS_VAR_CITY="São Paulo"\r\nSKILLBUS_HTTP_HOST=localhost\r\n',
      'city/SKILL.md': contract('city', 'permissions: [map:read]\nvariables: [CITY]'),
      'city/handler.mjs': returning('ctx.variables.CITY'),
      'echo/SKILL.md': contract('echo', echo),
      'echo/handler.mjs': returning('input'),
      'count/SKILL.md': contract('count'),
      'count/handler.mjs': returning('1'),
      'broken/SKILL.md': contract('broken', 'retries: many'),
      'broken/handler.mjs': returning('1'),
    });
    await start();
  });

  test('serves calls as soon as it prints its one line, with the variables in .env', async () => {
    expect(await outputOf('city')).toBe('São Paulo');
    expect(Object.keys(mesh).sort()).toEqual([
      'admin_key',
      'agent_key',
      'attended_key',
      'http_url',
      'nats_url',
    ]);
    expect(mesh.http_url).toMatch(/^http:\/\/127\.0\.0\.1:/);
  });

  test('reports a broken skill once, by file and line', () => {
    expect(dev.stderr.match(/broken\/SKILL\.md:6: /g)).toHaveLength(1);
  });

  test("shows every service's metrics in one place", async () => {
    const metrics = await (await fetch(`${mesh.http_url}/metrics`)).text();

    for (const family of ['skillbus_invocations', 'skillbus_handler', 'skillbus_audit']) {
      expect(metrics).toContain(family);
    }
  });

  test('keeps its data private and out of git', async () => {
    const ownFolder = join(project, '.skillbus/.mesh');
    expect((await stat(ownFolder)).mode & 0o077).toBe(0);

    await shell('git', ['init'], { cwd: project });
    const { stdout } = await shell('git', ['status', '--short'], { cwd: project });
    expect(stdout).toBe('?? skills/\n');
  });

  test('reloads an edit, and serves the last good version while the next is broken', async () => {
    await edit({ 'count/handler.mjs': returning('2') });
    await eventually(async () => (await outputOf('count')) === 2);

    await edit({ 'count/SKILL.md': contract('count', 'timeout_ms: soon') });
    await dev.until(() => dev.stderr.includes('skills/count/SKILL.md:6: error'));
    expect(await outputOf('count')).toBe(2);

    await edit({ 'count/SKILL.md': contract('count') });
    await edit({ 'count/handler.mjs': '\nexport default () => {{;\n' });
    await dev.until(() => /skills\/count\/handler\.mjs:\d: error/.test(dev.stderr));
    expect(await outputOf('count')).toBe(2);

    await edit({ 'count/handler.mjs': returning('3') });
    await eventually(async () => (await outputOf('count')) === 3);
  });

  test("lists an edit that changes neither a skill's version nor its fingerprint", async () => {
    const listTools = async () => {
      const response = await fetch(`${mesh.http_url}/mcp?domain=moved`, {
        method: 'POST',
        headers: {
          Authorization: `Bearer ${mesh.agent_key}`,
          'Content-Type': 'application/json',
          Accept: 'application/json, text/event-stream',
        },
        body: '{"jsonrpc":"2.0","id":1,"method":"tools/list"}',
      });
      return response.text();
    };
    expect(await listTools()).toContain('"tools":[]');

    await edit({ 'count/SKILL.md': contract('count', 'domain: moved') });
    await eventually(async () => (await agent.describe('count')).domain === 'moved');

    expect(await listTools()).toContain('"name":"count"');
  });

  test("shows a new domain's logs and tracebacks, as text", async () => {
    await edit({
      'fail/handler.mjs': returning(`ctx.log('\\u001b[2Jabout to fail'), missing()`),
      'fail/SKILL.md': contract('fail', 'domain: fresh'),
    });

    await eventually(async () => (await outputOf('fail')) === 'SKILL_FAILED');
    await dev.until(() => /missing is not defined\n.*handler\.mjs/.test(dev.stderr));
    expect(dev.stderr).toContain('\\u001b[2Jabout to fail');
  });

  test('starts an executor for a domain that is published through the API', async () => {
    const http = `domain: remote\nhttp: { method: GET, url: "${mesh.http_url}/healthz" }`;
    const [source] = await sourcesOf({ 'ping/SKILL.md': contract('ping', http) });

    await admin.request('publish', { source: source! });

    await eventually(async () => (await agent.invoke('ping')).ok);
  });

  test("starts one for a draft's test call, too", async () => {
    const http = `domain: drafted\nhttp: { method: GET, url: "${mesh.http_url}/healthz" }`;
    const [source] = await sourcesOf({ 'tried/SKILL.md': contract('tried', http) });

    const { error, output } = await admin.request('drafts.call', { source: source! });

    expect(error).toBeUndefined();
    expect(output).toBeDefined();
  });

  test('serves every kind of skill that "skillbus new" makes', async () => {
    const hasPython = await shell('python3', ['--version']).then(Boolean, () => false);
    const kinds = [
      'typescript',
      'javascript',
      'job',
      'http',
      'instructions',
      ...(hasPython ? ['python'] : []),
    ];

    const made = await Promise.all(
      kinds.map((kind) => runCli(['new', `new_${kind}`, '--kind', kind], { cwd: project })),
    );

    for (const { stdout } of made) {
      const [, name, input] = /skillbus invoke (\w+) '(.*)'/.exec(stdout)!;
      await eventually(async () => (await agent.invokeWithJson(name!, input!)).ok);
      const { permissions } = await agent.request('describe', { name: name! });
      expect(permissions).toEqual([`default:${name!}`]);
    }
    expect(dev.stderr).not.toMatch(/skills\/new_.*(error|warning)/);
  });

  test('refuses a second run on the same data, and carries on', async () => {
    const second = await runCli(['dev', ...ANY_PORTS], { cwd: project });

    expect(second.code).toBe(1);
    expect(second.stderr).toMatch(/already running on \.skillbus.*--data/);
    expect(await outputOf('city')).toBe('São Paulo');
  });

  test('leaves no process after SIGKILL, and starts again with its keys and records', async () => {
    const { request_id } = (await agent.invoke('city')).meta;
    const { admin_key, agent_key } = mesh;
    const processes = descendantsOf(dev.pid);
    expect(dev.stdout.trimEnd().split('\n')).toHaveLength(1);

    await dev.stop('SIGKILL');
    await expectAllToEnd(processes);
    await start();

    expect(mesh).toMatchObject({ admin_key, agent_key });
    expect(await agent.receipt(request_id)).toMatchObject({ skill: 'city', outcome: 'ok' });
    expect((await agent.invoke('ping')).meta.attempts).toBeGreaterThan(0);
  });

  test('ends cleanly on SIGINT, and then replaces keys that were revoked', async () => {
    await admin.request('keys.revoke', { key: mesh.agent_key });
    await admin.request('keys.revoke', { key: mesh.admin_key });
    const processes = descendantsOf(dev.pid);

    expect(await dev.stop('SIGINT')).toEqual({ code: 0, signal: null });
    await expectAllToEnd(processes);
    dev = spawnDev(project, []);

    expect(await pasteSampleCall(dev)).toMatchObject({ output: { text: "it's $HOME `id` 好" } });
    expect(dev.stdout).not.toContain(mesh.agent_key);
    expect(dev.stdout).not.toContain(mesh.admin_key);
  });
});

describe('skillbus dev with no skills at hand', () => {
  test('serves the shop, and ends with the reason when the broker dies', async () => {
    const cwd = join(root, 'empty');
    await mkdir(cwd);
    const dev = spawnDev(cwd, []);

    expect(await pasteSampleCall(dev)).toMatchObject({
      ok: true,
      meta: { skill: 'get_order_status', degraded: false },
    });
    expect(dev.stderr.replace(/^\S+ \w+ executor: Sandbox.*\n/gm, '')).toBe('');

    const processes = descendantsOf(dev.pid);
    process.kill(processes.find(({ command }) => command.includes('nats-server'))!.pid, 'SIGKILL');
    expect((await dev.exited).code).toBe(1);
    expect(dev.stderr).toContain('nats-server ended (SIGKILL)');
    await expectAllToEnd(processes);
  });

  test('warns of a host that is not allowed in a first draft, whose domain has no executor yet', async () => {
    const cwd = join(root, 'drafting');
    await mkdir(cwd);
    const { http_url, admin_key } = await whenReady(spawnDev(cwd, ['--json']));
    const http = 'http: { method: GET, url: "https://api.example.com/stock" }';
    const [source] = await sourcesOf({ 'stock/SKILL.md': contract('stock', http) });
    const admin = await connect({ url: http_url, key: admin_key });

    const { cannot_run } = await admin.request('drafts.check', { source: source! });

    await admin.close();
    expect(cannot_run?.message).toContain('SKILLBUS_ALLOWED_HOSTS');
  });

  test.each(['SIGTERM', 'SIGKILL'] as const)('stops when its npx gets %s', async (signal) => {
    const cwd = join(root, signal);
    const bin = 'node_modules/.bin/skillbus';
    await writeFiles(cwd, { [bin]: `#!/bin/sh\nexec node "${CLI}" "$@"\n`, 'package.json': '{}' });
    await chmod(join(cwd, bin), 0o755);
    // Under a shell that stays, as the end of a test's own process takes all of its group along.
    const script = `npx --offline skillbus dev --json ${ANY_PORTS.join(' ')} & sleep 60`;
    const terminal = new TestProcess('sh', ['-c', script], { cwd });
    started.push(terminal);
    await whenReady(terminal);
    const npx = descendantsOf(terminal.pid).find(({ command }) => command.startsWith('npm'))!;
    const processes = descendantsOf(npx.pid);

    process.kill(npx.pid, signal);

    await expectAllToEnd(processes);
  });

  test.each(['--port', '--nats-port'])('names a busy port and %s', async (flag) => {
    const occupant = await startUpstream(() => null);

    const dev = await runCli(['dev', ...ANY_PORTS, flag, String(occupant.port)], { cwd: root });

    await occupant.close();
    expect(dev.code).toBe(1);
    expect(dev.stderr).toMatch(`Port ${occupant.port} is in use. Choose another with ${flag} N`);
  });
});
