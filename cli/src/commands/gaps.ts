import { Command, Option } from '@commander-js/extra-typings';
import type { RequestOf } from '#protocol';
import { pointInTime, wholeNumber } from '../arguments.js';
import { type JsonOption, note, print, printJson } from '../terminal/output.js';
import { ask } from '../with-client.js';

export const gapsCommand = new Command('gaps')
  .description('report the searches that found nothing or needed a question (admin)')
  .option('--since <time>', 'a time, or an age such as 1d (default: 7d)', pointInTime)
  .addOption(new Option('--decision <kind>', 'only these').choices(['none', 'clarify']))
  .option('--limit <count>', 'how many of the most frequent', wholeNumber(1, 1000), 50)
  .action(gaps);

async function gaps({ json, ...request }: JsonOption & RequestOf<'gaps'>): Promise<void> {
  const report = await ask('gaps', request);
  if (json) {
    printJson(report);
    return;
  }
  note(`Searches without a clear match since ${report.since}: ${report.searches}.`);
  if (report.gaps.length === 0) return;
  const { table } = await import('../terminal/table.js');
  const rows = report.gaps.map(({ count, decision, query, callers, options }) => {
    return [String(count), decision, callers.join(', '), options.join(', ') || '-', query];
  });
  print(table([['COUNT', 'DECISION', 'CALLERS', 'OPTIONS', 'QUERY'], ...rows]).join('\n'));
}
