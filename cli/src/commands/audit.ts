import { Command, Option } from '@commander-js/extra-typings';
import type { Skillbus } from '#client';
import { type AuditRecord, RECORD_KINDS } from '#protocol';
import { listOf, type OptionsOf, pointInTime, wholeNumber } from '../arguments.js';
import { detailsOf, RECORD_HEADING, rowOf } from '../audit/records.js';
import { followRecords, latestRecords } from '../audit/trail.js';
import { note, print, printJson } from '../terminal/output.js';
import { withClient } from '../with-client.js';

export const auditCommand = new Command('audit')
  .description('search the audit trail (admin or publisher)')
  .option('--skill <name>', 'calls of this skill')
  .option('--caller <name>', "a key's name or id")
  .option('--user <id>', 'calls for this end user')
  .option('--conversation <id>', 'calls and searches in this conversation')
  .option('--outcome <code>', 'ok, an error code, or error for any but APPROVAL_REQUIRED')
  .option('--since <time>', 'a time such as 2026-05-21T09:30Z, or an age such as 1h', pointInTime)
  .option('--until <time>', 'a time or an age, as for --since', pointInTime)
  .option('--request-id <id>', 'one call in full, with its logs and tracebacks')
  .option('--input-hash <sha256>', 'calls with this very input')
  .option('--kind <list>', RECORD_KINDS.join(', '), listOf(RECORD_KINDS))
  .option('--limit <count>', 'how many of the latest records', wholeNumber(1, 100_000), 50)
  .addOption(new Option('--follow', 'go on printing records as they come').conflicts('until'));

type Options = OptionsOf<typeof auditCommand>;

auditCommand.action((options: Options) => withClient((client) => audit(client, options)));

async function audit(client: Skillbus, options: Options): Promise<void> {
  const { json, limit, follow, requestId, inputHash, kind, ...rest } = options;
  const filter = { ...rest, request_id: requestId, input_hash: inputHash, kinds: kind };
  if (follow) {
    const widths: number[] = [];
    for await (const records of followRecords(client, filter, limit)) {
      if (json) records.forEach(printJson);
      else await show(records, options, widths);
    }
    return;
  }

  const { records, more, archived_through } = await latestRecords(client, filter, limit);
  if (json) printJson({ records, more, archived_through });
  else if (records.length === 0) note('No record matches.');
  else await show(records.toReversed(), options);
  if (more && !json) note(`These are the latest ${limit}. Raise --limit to see more.`, 'dim');
  if (archived_through && !json)
    note(`Records up to ${archived_through} are in the archive.`, 'dim');
}

async function show(
  records: AuditRecord[],
  { requestId }: Options,
  widths: number[] = [],
): Promise<void> {
  if (requestId !== undefined) {
    for (const record of records) print(`${detailsOf(record)}\n`);
    return;
  }
  const { table } = await import('../terminal/table.js');
  const isFirstPart = widths.length === 0 && records.length > 0;
  const rows = [...(isFirstPart ? [RECORD_HEADING] : []), ...records.map(rowOf)];
  for (const line of table(rows, widths)) print(line);
}
