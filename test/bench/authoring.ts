import { execFile } from 'node:child_process';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { cpus } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Command, Option } from 'commander';
import { childOf, isJsonObject, type Json, type JsonObject, mapChildren } from '#json';
import { wholeNumber } from '../../cli/src/arguments.js';
import { MAX_OPENAPI_BYTES, readDocument } from '../../libs/authoring/src/importers/document.js';
import { findSkillFolders } from '../../libs/contract/src/folder/walk.js';
import { removeFolder, runCli, temporaryFolder, TestMesh } from '../support/index.js';
import type { Variables } from '../support/paths.js';

/** It replaces each document's own servers, and is never called. */
const API = ['--base-url', 'http://127.0.0.1:9', '--auth', 'none'];

/** Each is given the imported skills, and returns the seconds that its command took. */
const COMMANDS = {
  check: (skills: string) => secondsOf(['check', skills]),
  publish,
  test: (skills: string) => secondsOf(['test', skills, '--offline']),
};

const command = new Command('npm run bench -- authoring')
  .argument('<documents...>', 'OpenAPI documents, each in one file')
  .addOption(new Option('--only <commands...>').choices(['import', ...Object.keys(COMMANDS)]))
  .option('--times <count>', 'as many operations in the second round', wholeNumber(1, 100), 10)
  .parse();
const { only, times } = command.opts<{ only?: string[]; times: number }>();

const usual = await measure(1);
const large = times > 1 ? await measure(times) : usual;
console.table(
  Object.entries(large).map(([what, value]) => ({
    what,
    'as given': rounded(usual[what]!),
    [`${times} times`]: rounded(value),
    ratio: rounded(value / usual[what]!),
  })),
);
console.log(`${cpus().length} × ${cpus()[0]?.model}; Node ${process.version}`);

async function measure(copies: number): Promise<Record<string, number>> {
  const folder = await temporaryFolder();
  try {
    const skills = join(folder, 'skills');
    await mkdir(skills);
    let importing = 0;
    for (const [place, path] of command.args.entries()) {
      const file = join(folder, `api${place}.json`);
      const document = readDocument(await readFile(path, 'utf8'), MAX_OPENAPI_BYTES);
      await writeFile(file, JSON.stringify(withCopies(document as JsonObject, copies)));
      const naming = ['--name', `api${place}`, '--prefix', `api${place}_`];
      importing += await secondsOf(['import', 'openapi', file, '--out', skills, ...naming, ...API]);
    }
    const figures: Record<string, number> = {
      skills: (await findSkillFolders(skills)).length,
      'import, s': importing,
    };
    for (const [name, run] of Object.entries(COMMANDS)) {
      if (only?.includes(name) ?? true) figures[`${name}, s`] = await run(skills);
    }
    return figures;
  } finally {
    await removeFolder(folder);
  }
}

/** Each copy of an operation has a path and an id of its own. */
function withCopies(document: JsonObject, copies: number): JsonObject {
  const paths = Array.from({ length: copies }, (_, copy) => {
    const renamed = (operation: Json): Json => {
      const id = childOf(operation, 'operationId');
      if (!isJsonObject(operation) || typeof id !== 'string') return operation;
      return { ...operation, operationId: `v${copy}_${id}` };
    };
    return Object.entries(document.paths as JsonObject).map(([path, item]): [string, Json] => [
      `/v${copy}${path}`,
      mapChildren(item, renamed),
    ]);
  });
  return { ...document, paths: Object.fromEntries(paths.flat()) };
}

/** To an empty mesh, from a folder that is committed, as it would be in CI. */
async function publish(skills: string): Promise<number> {
  const author = ['-c', 'user.name=bench', '-c', 'user.email=bench@example.com'];
  for (const args of [['init'], ['add', '.'], [...author, 'commit', '-qm', 'Import']]) {
    await promisify(execFile)('git', args, { cwd: skills });
  }
  const mesh = await TestMesh.start({ domains: ['default'] });
  try {
    const env = { SKILLBUS_URL: mesh.natsUrl, SKILLBUS_KEY: mesh.adminKey };
    return await secondsOf(['publish', skills], env);
  } finally {
    await mesh.stop();
  }
}

async function secondsOf(args: string[], env?: Variables): Promise<number> {
  const started = performance.now();
  const { code, stdout, stderr } = await runCli(args, { env });
  if (code !== 0) throw new Error(`skillbus ${args[0]} failed:\n${(stdout + stderr).slice(-4000)}`);
  return (performance.now() - started) / 1000;
}

function rounded(value: number): number {
  return Number(value.toFixed(1));
}
