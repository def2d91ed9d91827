import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { Command } from '@commander-js/extra-typings';
import { counted } from '#authoring/text';
import { countEach } from '#json';
import { takeBackup } from '../backup/take-backup.js';
import { CliError } from '../failure.js';
import { type JsonOption, print, printJson } from '../terminal/output.js';
import { withClient } from '../with-client.js';

export const backupCommand = new Command('backup')
  .description(
    "save the registry's versions, releases, guards, rules, hashed keys and files (admin)",
  )
  .argument('<file>', 'such as registry.jsonl.gz')
  .option('--force', 'replace the file if it exists')
  .action(backup);

async function backup(
  file: string,
  { json, force }: JsonOption & { force?: boolean },
): Promise<void> {
  if (existsSync(file) && !force) {
    throw new CliError(`${file} exists. Choose another name, or add --force to replace it.`);
  }
  if (!existsSync(dirname(file))) {
    throw new CliError(`The folder ${dirname(file)} does not exist. Make it first.`);
  }
  const { writeBackup } = await import('../backup/backup-file.js');
  const taken = await withClient(takeBackup);
  await writeBackup(file, taken);

  const counts = Object.fromEntries(countEach(taken.entries.map(({ kind }) => kind)));
  const listed = Object.entries(counts).map(([kind, n]) => counted(n, kind));
  if (json) printJson({ file, created_at: taken.created_at, counts });
  else print(`Saved ${listed.join(', ')} in ${file}.`);
}
