import { execFile } from 'node:child_process';
import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { connect } from '#client';
import { removeFolder, ROOT, temporaryFolder, TestProcess, whenReady } from '../support/index.js';

const INSTALL_TIMEOUT_MS = 600_000;
const run = promisify(execFile);

const AGENT = `
import { connect } from 'skillbus';
import { Toolbox } from 'skillbus/tools';

const client = await connect();
const call = { name: 'get_order_status', args: { order_id: '2024052112345678' } };
const { reply } = await new Toolbox(client).run(call);
console.log(JSON.stringify(reply));
await client.close();
`;

async function tarballIn(folder: string): Promise<string> {
  await run('npm', ['pack', '--pack-destination', folder], { cwd: ROOT });
  return join(
    folder,
    (await readdir(folder)).find((name) => name.endsWith('.tgz'))!,
  );
}

describe.each([
  ['npm pack', tarballIn],
  ['a git URL', () => `git+${pathToFileURL(ROOT).href}`],
])('installed from %s', (_source, specifierFor) => {
  let cwd: string;
  let dev: TestProcess | undefined;
  let env: NodeJS.ProcessEnv;

  const bin = () => join(cwd, 'node_modules/.bin/skillbus');

  beforeAll(async () => {
    cwd = await temporaryFolder({ 'package.json': '{ "private": true }', 'agent.mjs': AGENT });
    const flags = ['--prefer-offline', '--no-audit', '--no-fund'];
    await run('npm', ['install', ...flags, await specifierFor(cwd)], { cwd });

    dev = new TestProcess(bin(), ['dev', '--port', '0', '--nats-port', '0', '--json'], { cwd });
    const { nats_url, agent_key } = await whenReady(dev);
    env = { ...process.env, SKILLBUS_URL: nats_url, SKILLBUS_KEY: agent_key };
  }, INSTALL_TIMEOUT_MS);

  afterAll(async () => {
    await dev?.stop();
    await removeFolder(cwd);
  });

  test("skillbus dev answers the first example of each of the shop's reads", async () => {
    const client = await connect({ url: env.SKILLBUS_URL, key: env.SKILLBUS_KEY });
    const hasPython = await run('python3', ['--version']).then(Boolean, () => false);
    const kinds = new Set<string>();

    for (const { name } of await client.list()) {
      const { kind, effect, examples } = await client.describe(name);
      if (effect === 'write' || (kind === 'python' && !hasPython)) continue;
      const reply = await client.invoke(name, examples[0]?.input, { user: 'demo-user' });
      expect(reply).toMatchObject({ ok: true, meta: { skill: name, degraded: false } });
      kinds.add(kind);
    }

    await client.close();
    expect([...kinds]).toEqual(expect.arrayContaining(['http', 'javascript', 'instructions']));
  });

  test('the client and skillbus invoke work without Nest or the AI SDK', async () => {
    expect(await readdir(join(cwd, 'node_modules'))).not.toContain('ai');
    await rm(join(cwd, 'node_modules/@nestjs'), { recursive: true });
    const invoke = ['invoke', 'get_order_status', '{"order_id":"2024052112345678"}', '--json'];

    const results = [
      await run(process.execPath, ['agent.mjs'], { cwd, env }),
      await run(bin(), invoke, { cwd, env }),
    ];

    for (const { stdout } of results) {
      expect(JSON.parse(stdout)).toMatchObject({ ok: true, output: { status: 'shipped' } });
    }
  });
});
