import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Command, Option } from '@commander-js/extra-typings';
import type { OptionsOf } from '../arguments.js';
import { CliError } from '../failure.js';
import { KINDS } from '../scaffold/kinds.js';
import { print, printJson } from '../terminal/output.js';
import { shellQuote } from '../terminal/shell-quote.js';

export const newCommand = new Command('new')
  .description('make a working skill to start from')
  .argument('<name>', 'such as get_order_status')
  .option('--dir <dir>', "where to put the skill's folder", 'skills')
  .option('--domain <name>', 'which executor runs it', 'default')
  .addOption(
    new Option('--kind <kind>', 'how it is implemented; a job is in TypeScript')
      .choices(KINDS)
      .default('typescript'),
  );

type Options = OptionsOf<typeof newCommand>;

newCommand.action(create);

async function create(name: string, { dir, domain, kind, json }: Options): Promise<void> {
  const { scaffold } = await import('../scaffold/templates.js');
  const { files, exampleInput } = scaffold(kind, name, domain);
  await assertIsValid(name, files);
  await mkdir(dir, { recursive: true });
  await assertNameIsFree(name, dir);

  const path = join(dir, name);
  await mkdir(path).catch((error: unknown) => {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    throw new CliError(`${path} already exists. Choose another name, or another --dir.`);
  });
  for (const [file, text] of Object.entries(files)) await writeFile(join(path, file), text);

  if (json) {
    printJson({ name, path, files: Object.keys(files) });
    return;
  }
  print(`Created ${path} with ${Object.keys(files).join(' and ')}. To try it:\n`);
  print(`  skillbus dev ${shellQuote(dir)}`);
  print(`  skillbus invoke ${name} ${shellQuote(JSON.stringify(exampleInput))}`);
}

/** The contract's own rules judge the name and the domain, before anything is written. */
async function assertIsValid(name: string, files: Record<string, string>): Promise<void> {
  const { parseFiles } = await import('#authoring/importers');
  const { contract, problems } = parseFiles(name, files);
  if (contract?.name === name) return;
  const reasons = problems.map(({ message }) => message).join('\n');
  throw new CliError(reasons || 'Give a name of letters, digits, _ and -, such as get_order.');
}

async function assertNameIsFree(name: string, dir: string): Promise<void> {
  const { loadSkills } = await import('#contract/folder');
  const taken = (await loadSkills(dir)).find((skill) => skill.name === name);
  if (taken) throw new CliError(`${name} already exists, in ${taken.path}. Choose another name.`);
}
