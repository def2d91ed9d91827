import { existsSync } from 'node:fs';
import { Command } from '@commander-js/extra-typings';
import type { Skillbus } from '#client';
import { countEach } from '#json';
import { type BackupKind, type RestoreEntry, type RestoreResult, SkillbusError } from '#protocol';
import type { OptionsOf } from '../arguments.js';
import type { Backup } from '../backup/backup-file.js';
import { keyHistorySince } from '../backup/key-history.js';
import { sendEntries } from '../backup/send-entries.js';
import { CliError } from '../failure.js';
import { note, print, printJson } from '../terminal/output.js';
import { withClient } from '../with-client.js';

interface Report {
  dry_run: boolean;
  results: RestoreResult[];
  /** How many were not restored, as the backup may be another environment's. */
  keys_left_out: number;
  accounts_left_out: number;
  /** Keys that work again, although nothing shows that they were not revoked after the backup. */
  unverified_keys: { id: string; name: string }[];
}

export const restoreCommand = new Command('restore')
  .description('put a backup into the registry (admin)')
  .argument('<file>')
  .option('--dry-run', 'say what would change, and change nothing')
  .option('--overwrite', "where releases, guards or rules differ, take the backup's")
  .option('--keep-existing', "in any conflict that remains, keep the mesh's")
  .option(
    '--trust-keys',
    'restore keys and connected accounts even if the audit trail does not know this backup',
  );

type Options = OptionsOf<typeof restoreCommand>;

restoreCommand.action(async (file, options: Options) => {
  if (!existsSync(file)) {
    throw new CliError(`There is no file ${file}. Give one that "skillbus backup" made.`);
  }
  const { readBackup } = await import('../backup/backup-file.js');
  const backup = await readBackup(file);
  const report = await withClient((client) => restore(client, backup, options));
  if (options.json) printJson(report);
  else show(report);
});

async function restore(client: Skillbus, backup: Backup, options: Options): Promise<Report> {
  const { dryRun = false, overwrite, keepExisting, trustKeys } = options;
  const history = await keyHistorySince(client, backup, { trustKeys });
  const isTrusted = history.isComplete || trustKeys === true;
  const entries = backup.entries.flatMap((entry): RestoreEntry[] => {
    const { kind, id } = entry;
    if (kind === 'key') return isTrusted ? [{ ...entry, ending: history.endings.get(id) }] : [];
    if (kind !== 'account') return [entry];
    // An account's id ends with the name of its connection.
    const isRemoved = [id, id.split('.').at(-1)].some((each) => history.removed.has(each));
    return isTrusted && !isRemoved ? [entry] : [];
  });
  const leftOut = (kind: BackupKind): number =>
    isTrusted ? 0 : backup.entries.filter((entry) => entry.kind === kind).length;

  // All of it is tried first, so that a refusal leaves the mesh as it was.
  let results = await sendEntries(client, { entries, overwrite, dry_run: true });
  if (!keepExisting) refuseConflicts(results, 'The mesh differs, so nothing was restored.');
  if (!dryRun) results = await sendEntries(client, { entries, overwrite });
  if (!keepExisting) refuseConflicts(results, 'These changed meanwhile. The rest was restored.');

  const activated = results.flatMap(({ id, activates: name }) => (name ? { id, name } : []));
  return {
    dry_run: dryRun,
    results: results.map(keptIfInConflict),
    keys_left_out: leftOut('key'),
    accounts_left_out: leftOut('account'),
    unverified_keys: history.isComplete ? [] : activated,
  };
}

function refuseConflicts(results: RestoreResult[], cause: string): void {
  const conflicts = results.filter(({ outcome }) => outcome === 'conflict');
  if (conflicts.length === 0) return;
  const details = conflicts.map(({ kind, id, reason = '' }) => ({
    path: `${kind} ${id}`,
    message: reason,
  }));
  const cure = conflicts.some(({ overwritable }) => overwritable)
    ? "Add --overwrite to take the backup's, or --keep-existing to keep the mesh's."
    : "These cannot be overwritten. Add --keep-existing to keep the mesh's, and restore the rest.";
  throw SkillbusError.of('CONFLICT', `${cause} ${cure}`, { details });
}

/** Only with `--keep-existing` does a conflict get as far as the report. */
function keptIfInConflict(result: RestoreResult): RestoreResult {
  return result.outcome === 'conflict' ? { ...result, outcome: 'kept' } : result;
}

function show({
  dry_run,
  results,
  keys_left_out,
  accounts_left_out,
  unverified_keys,
}: Report): void {
  for (const { kind, id, outcome, reason } of results) {
    if (outcome === 'created' || outcome === 'unchanged') continue;
    print(`${kind} ${id}: ${outcome}${reason ? ` (${reason})` : ''}`);
  }
  const counts = [...countEach(results.map(({ outcome }) => outcome))];
  const summary = counts.map(([outcome, count]) => `${count} ${outcome}`).join(', ');
  print(
    `${dry_run ? 'Nothing was changed. A restore would give' : 'Restored'}: ${summary || 'nothing'}.`,
  );

  if (keys_left_out > 0) {
    note(
      `Keys were left out (${keys_left_out}): this mesh's audit trail has no record of the backup, ` +
        "so they may be another environment's, or revoked. Create new ones or, if the backup is " +
        "this mesh's own, restore again with --trust-keys.",
      'yellow',
    );
  }
  if (accounts_left_out > 0) {
    note(
      `Connected accounts were left out (${accounts_left_out}): nothing shows that their users have ` +
        'not disconnected them since. They can connect again, or --trust-keys restores them.',
      'yellow',
    );
  }
  if (unverified_keys.length === 0) return;
  note(
    'No audit trail shows whether these keys were revoked after the backup. A restore makes them ' +
      'work again, so revoke any that were:',
    'yellow',
  );
  for (const { id, name } of unverified_keys) note(`  ${id}  ${name}`);
}
