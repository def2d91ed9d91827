import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { pino } from 'pino';
import { digestOf, loadSkills } from '#contract/folder';
import { type RunningBroker, startBroker } from '#processes';
import { type ErrorBody, type LateResult, meshError, type RunnableSkill } from '#protocol';
import {
  type Environment,
  Lifecycle,
  Metrics,
  type RunningService,
  startService,
} from '#service-kit';
import { executor, SkillDeployer } from './index.js';
import {
  eventually,
  type Files,
  isRunning,
  outputOf,
  removeFolder,
  requestFor,
  temporaryFolder,
  writeFiles,
} from './testing/fixtures.js';
import { Peers } from './testing/peers.js';

const metrics = new Metrics();
let root: string;
let broker: RunningBroker;
let folder: string;
let peers: Peers;
let service: RunningService | undefined;
let logs: string;

beforeAll(async () => {
  root = await temporaryFolder();
  broker = await startBroker({ dataDir: join(root, 'broker'), port: 0 });
});
beforeEach(async () => {
  logs = '';
  folder = await temporaryFolder();
  peers = await Peers.connect(broker.url);
});
afterEach(async () => {
  await service?.stop();
  service = undefined;
  await peers.connection.close();
  await removeFolder(folder);
});
afterAll(async () => {
  await broker.stop();
  await removeFolder(root);
});

function skill(name: string, body: string, keys = 'version: 1.0.0', path = name): Files {
  return {
    [`${path}/SKILL.md`]: `---\nname: ${name}\ndescription: A skill.\neffect: read\n${keys}\n---\n`,
    [`${path}/handler.js`]: `export default async (input) => { ${body} };`,
  };
}

async function start(files: Files, variables: Environment = {}): Promise<RunningService> {
  await writeFiles(folder, files);
  const env = {
    SKILLBUS_NATS_URL: broker.url,
    SKILLBUS_HTTP_PORT: '0',
    SKILLBUS_SKILLS_DIR: folder,
    SKILLBUS_CACHE_DIR: join(root, 'cache'),
    // These tests follow process ids and share files with a handler, which a sandbox prevents.
    SKILLBUS_SANDBOX: 'none',
    SKILLBUS_TRUSTED: 'true',
    ...variables,
  };
  const logger = pino({}, { write: (line) => (logs += line) });
  return (service = await startService(executor, { env, logger, metrics }));
}

/** The version of a skill that is on disk now. */
async function onDisk(name: string): Promise<Partial<RunnableSkill>> {
  const found = (await loadSkills(folder)).find((each) => each.name === name);
  return { name, digest: found!.skill!.digest };
}

/** Gives the folders that were published, in order. */
async function openRegistry(refuse?: (folder: string) => ErrorBody | false): Promise<string[]> {
  const folders: string[] = [];
  await peers.answer('mesh.registry.publish', ({ source }) => {
    const name = source.folder;
    folders.push(name);
    const error = refuse?.(name);
    const publication = {
      name,
      version: '1.0.0',
      digest: digestOf(source),
      fingerprint: '',
      warnings: [],
    };
    const output = {
      ...publication,
      created: true,
      disabled: false,
      takes_calls: 'by_default' as const,
      state: 'live' as const,
    };
    return error ? { error } : { output };
  });
  await peers.answer('mesh.registry.would_displace', () => ({ output: false }));
  return folders;
}

describe('at start', () => {
  test('a folder that is not there stops it, naming the variable', async () => {
    await expect(start({}, { SKILLBUS_SKILLS_DIR: join(folder, 'absent') })).rejects.toThrow(
      /^SKILLBUS_SKILLS_DIR must/,
    );
  });

  test('it serves while the registry is away, and publishes when it comes', async () => {
    const started = await start(skill('hello', '// Saved on Windows.\r\nreturn "hi"'));
    const hello = await onDisk('hello');
    await eventually(() => logs.includes('Waiting for the registry'));
    expect(outputOf(await peers.run(requestFor(hello, {})))).toBe('hi');
    expect(started.get(Lifecycle).reasonsNotReady()).toEqual(['loading its skills']);

    await openRegistry();
    const skills = await started.get(SkillDeployer).published();
    expect(skills).toMatchObject([{ name: 'hello', publication: { state: 'live' } }]);
  });

  test('a skill that waits for its Python packages holds up no other', async () => {
    const published = await openRegistry();
    const python = join(folder, 'python');
    await writeFile(python, '#!/bin/sh\nuntil [ -e "$0.go" ]; do sleep 0.05; done; exit 1', {
      mode: 0o755,
    });
    const files = {
      'heavy/SKILL.md': '---\nname: heavy\ndescription: A skill.\n---\n',
      'heavy/run.py': 'def execute(input): pass',
      'heavy/requirements.txt': '',
      ...skill('light', 'return "served"'),
    };
    const started = await start(files, { SKILLBUS_PYTHON: python });

    await eventually(() => published.length > 0);
    expect(outputOf(await peers.run(requestFor(await onDisk('light'), {})))).toBe('served');
    expect(started.get(Lifecycle).reasonsNotReady()).toEqual(['loading its skills']);

    await writeFiles(folder, { 'python.go': '' });
    await started.get(SkillDeployer).published();
    expect(published).toEqual(['light', 'heavy']);
  });

  test('broken and refused skills are reported, and the others are published', async () => {
    const published = await openRegistry(
      (name) => name === 'refused' && meshError('CONFLICT', 'It is taken.'),
    );
    const started = await start({
      'broken/SKILL.md': '---\nname: [\n---\n',
      ...skill('foreign', '', 'domain: elsewhere'),
      ...skill('good', '', 'version: 1.9.0', 'good/a'),
      ...skill('good', '', 'version: 1.10.0\nsecrets: [TOKEN]', 'good/b'),
      ...skill('refused', ''),
      ...skill('typo', '\n= 1'),
    });
    const skills = await started.get(SkillDeployer).published();

    expect(published.toSorted()).toEqual(['a', 'b', 'refused', 'typo']);
    expect(published.indexOf('b')).toBeLessThan(published.indexOf('a'));
    expect(skills.find(({ name }) => name === 'refused')?.refusal?.code).toBe('CONFLICT');
    expect(skills).toHaveLength(5);
    for (const text of ['broken/SKILL.md:', 'typo/handler.js:2:', 'It is taken.', 'SECRET_TOKEN']) {
      expect(logs).toContain(text);
    }
  });
});

describe('on reload', () => {
  test('an edit replaces its skill after a moment, unless it is broken', async () => {
    await openRegistry();
    const files = { ...skill('edited', 'return process.pid'), ...skill('spoilt', 'return 1') };
    const deployer = (await start(files)).get(SkillDeployer);
    await deployer.published();
    const [old, unspoilt] = [await onDisk('edited'), await onDisk('spoilt')];
    const pid = Number(outputOf(await peers.run(requestFor(old, {}))));

    await writeFiles(folder, { ...skill('edited', 'return "new"'), ...skill('spoilt', '', '[') });
    await deployer.reload();
    expect(outputOf(await peers.run(requestFor(old, {})))).toBe(pid);
    expect(outputOf(await peers.run(requestFor(await onDisk('edited'), {})))).toBe('new');

    await eventually(() => !isRunning(pid));
    await expect(peers.run(requestFor(old, {}))).rejects.toThrow(/no responders/i);
    expect(outputOf(await peers.run(requestFor(unspoilt, {})))).toBe(1);
  });

  test('a package that was installed meanwhile is picked up', async () => {
    await openRegistry();
    const files = { ...skill('late', ''), 'late/handler.js': 'export { default } from "answer";' };
    const deployer = (await start(files)).get(SkillDeployer);
    expect(JSON.stringify(await deployer.published())).toContain('npm install answer');

    await writeFiles(folder, { 'node_modules/answer/index.js': 'module.exports = () => 42;' });
    await deployer.reload();
    expect(outputOf(await peers.run(requestFor(await onDisk('late'), {})))).toBe(42);
  });
});

describe('writes and shutdown', () => {
  test('a result that no router acknowledged is reported until one takes it', async () => {
    await openRegistry();
    const reports: LateResult[] = [];
    await peers.answer('mesh.late', (late) =>
      reports.push(late) < 3 ? { error: meshError('UNAVAILABLE', 'Not now.') } : { output: null },
    );
    const started = await start(skill('save', 'return input'));
    await started.get(SkillDeployer).published();
    const save = { ...(await onDisk('save')), effect: 'write' as const };

    await peers.run(requestFor(save, 1, { ticket: 'acknowledged' }));
    await peers.run(requestFor(save, 2, { ticket: 'late' }), 'unclaimed');
    expect(await started.stop()).toBe(true);
    service = undefined;

    expect(reports.map(({ ticket }) => ticket)).toEqual(['late', 'late', 'late']);
    expect(outputOf(reports[2]!.result)).toBe(2);
  });

  test('in a batch, no write waits for another, and each is acknowledged or reported', async () => {
    await openRegistry();
    const reports: LateResult[] = [];
    await peers.answer('mesh.late', (late) => {
      reports.push(late);
      return { output: null };
    });
    const go = join(folder, 'go');
    const body = `while (input && !process.getBuiltinModule('fs').existsSync(input))
      await new Promise((resolve) => setTimeout(resolve, 10));
      return 'saved';`;
    const started = await start(skill('save', body));
    await started.get(SkillDeployer).published();
    const save = { ...(await onDisk('save')), effect: 'write' as const };

    const [slow, quick] = peers.runBatch([
      requestFor(save, go, { ticket: 'slow' }),
      requestFor(save, '', { ticket: 'quick' }),
      requestFor(save, '', { ticket: 'unacknowledged' }),
    ]);
    peers.acknowledge(await quick!);
    await writeFiles(folder, { go: '' });
    peers.acknowledge(await slow!);
    expect(await started.stop()).toBe(true);
    service = undefined;

    expect(reports.map(({ ticket }) => ticket)).toEqual(['unacknowledged']);
    expect(outputOf(reports[0]!.result)).toBe('saved');
  });

  test('shutdown finishes running and queued calls, and then stops the handlers', async () => {
    await openRegistry();
    const go = join(folder, 'go');
    const body = `while (!process.getBuiltinModule('fs').existsSync(input)); return process.pid;`;
    const started = await start(skill('slow', body));
    await started.get(SkillDeployer).published();
    const slow = { ...(await onDisk('slow')), concurrency: { limit: 1, queue: 2 } };

    const calls = [1, 2, 3].map(() => peers.run(requestFor(slow, go)));
    await eventually(async () => /queued_calls\S+ 2$/m.test(await metrics.registry.metrics()));
    const stopped = started.stop();
    service = undefined;
    await writeFiles(folder, { go: '' });

    const pids = (await Promise.all(calls)).map((result) => Number(outputOf(result)));
    expect(await stopped).toBe(true);
    expect(pids.filter((pid) => isRunning(pid))).toEqual([]);
  });
});
