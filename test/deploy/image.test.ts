import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { connect } from '#client';
import { removeFolder, ROOT, temporaryFolder, TestProcess, whenReady } from '../support/index.js';
import { Container } from './support/container.js';
import { stagesOf, textsOf } from './support/dockerfile.js';
import { natsImage, skillbusImage } from './support/images.js';
import { Network } from './support/network.js';
import { outputOf, run, TOOLS } from './support/tools.js';

vi.setConfig({ testTimeout: 600_000, hookTimeout: 600_000 });

const [BUILD = [], FINAL = []] = stagesOf('Dockerfile');

let folder: string;
let app: string;

/** The files of a fresh clone, or those of them that COPY names. */
function copied(sources: string[]): string[] {
  if (sources[0] !== '.') return sources;
  const args = ['ls-files', '-z', '--cached', '--others', '--exclude-standard'];
  const paths = execFileSync('git', args, { cwd: ROOT, encoding: 'utf8' }).split('\0');
  return paths.filter((path) => path !== 'node_modules' && path && existsSync(join(ROOT, path)));
}

async function runBuildStage(cwd: string): Promise<void> {
  const env = {
    PATH: join(TOOLS, 'bin') + delimiter + process.env.PATH!,
    NODE_ENV: undefined,
    // The package registry may need them.
    NODE_EXTRA_CA_CERTS: process.env.NODE_EXTRA_CA_CERTS,
  };
  for (const { keyword, text } of BUILD) {
    if (keyword === 'RUN') await outputOf(new TestProcess('sh', ['-c', text], { cwd, env }));
    if (keyword !== 'COPY') continue;
    for (const path of copied(text.split(' ').slice(0, -1))) {
      await cp(join(ROOT, path), join(cwd, path));
    }
  }
}

function containerWith(skills: string): Container {
  const image = skillbusImage({ app, skills });
  image.files.push(...natsImage().files);
  const mounts = ['/tmp', '/var/cache/skillbus'].map((target) => ({ target, writable: true }));
  const network = new Network(folder);
  return new Container({ image, address: '127.0.0.1', env: {}, mounts }, network, folder);
}

beforeAll(async () => {
  folder = await temporaryFolder();
  await runBuildStage(join(folder, 'build'));
  app = join(folder, textsOf(FINAL, 'COPY')[0]!.split(' ')[1]!);
});

afterAll(() => removeFolder(folder));

test("these tests run on the image's Node", async () => {
  const [major] = /\d+/.exec(await run('node', ['--version']))!;
  expect([...textsOf(BUILD, 'FROM'), ...textsOf(FINAL, 'FROM')]).toEqual([
    `node:${major}-slim AS build`,
    `node:${major}-slim`,
  ]);
});

test('what the build stage leaves runs all five services, without the compiler', async () => {
  expect(existsSync(join(app, 'node_modules/typescript'))).toBe(false);
  const dev = containerWith('').exec([
    '/opt/skillbus/dist/cli/src/main.js',
    ...'dev /opt/skillbus/examples/bad-release/v1.0.0 --json'.split(' '),
    ...'--data /tmp/data --port 0 --nats-port 0'.split(' '),
  ]);
  try {
    const { http_url: url, agent_key: key } = await whenReady(dev);
    const client = await connect({ url, key });
    const reply = await client.invoke('quote_shipping', { country: 'DE', grams: 1200 });
    expect(reply).toMatchObject({ output: { price_cents: 650 } });
  } finally {
    await dev.stop('SIGKILL');
  }
});

test("the recipe for a team's image passes the shop, and warns of its Python skill", async () => {
  const [recipe = []] = stagesOf('deploy/skills.Dockerfile');
  const script = [`cd ${textsOf(recipe, 'WORKDIR')[0]!}`, ...textsOf(recipe, 'RUN')].join('\n');
  const build = containerWith(join(ROOT, 'examples/shop/skills')).exec(['sh', '-ec', script]);
  await outputOf(build);
  expect(build.output).toMatch(/plan_restock[^]*trusted/);
});
