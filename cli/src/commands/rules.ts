import { Command } from '@commander-js/extra-typings';
import type { RequestOf, SearchRule } from '#protocol';
import { commaList, wholeNumber } from '../arguments.js';
import { CliError } from '../failure.js';
import { type JsonOption, print, printJson } from '../terminal/output.js';
import { ask } from '../with-client.js';

type SetOptions = JsonOption & Omit<RequestOf<'rules.set'>, 'name' | 'skill'>;

export const rulesCommand = new Command('rules').description('steer search (admin)');

rulesCommand
  .command('list', { isDefault: true })
  .description('list the rules')
  .action(async (options: JsonOption) => show(await ask('rules.list', {}), options));

rulesCommand
  .command('set')
  .description('add a rule, or replace the one of that name')
  .argument('<name>', "the rule's")
  .argument('<skill>', 'the skill that it favours')
  .option('--keywords <list>', 'a query that holds one of these goes to the skill', keywordList)
  .option(
    '--priority <number>',
    'of several keywords the highest wins (default: 0)',
    wholeNumber(0, 1000),
  )
  .option('--over <skills>', 'when a query may be for one of these too, the skill wins', commaList)
  .action(async (name: string, skill: string, { json, ...rule }: SetOptions) =>
    show(await ask('rules.set', { name, skill, ...rule }), { json }),
  );

rulesCommand.command('remove').description('remove a rule').argument('<name>').action(remove);

/** Chinese keywords are typed with Chinese commas. */
function keywordList(text: string, earlier?: string[]): string[] {
  return commaList(text.replace(/[，、]/g, ','), earlier);
}

async function remove(name: string, options: JsonOption): Promise<void> {
  const { rules } = await ask('rules.list', {});
  if (rules.some((rule) => rule.name === name)) show(await ask('rules.remove', { name }), options);
  else throw new CliError(`No rule is named ${name}. "skillbus rules list" shows the names.`);
}

function show({ rules }: { rules: SearchRule[] }, { json }: JsonOption): void {
  if (json) printJson({ rules });
  else print(rules.map(lineOf).join('\n') || 'There are no rules.');
}

function lineOf(rule: SearchRule): string {
  const { name, skill } = rule;
  if (rule.kind === 'conflict') return `${name}: ${skill} wins over ${rule.over.join(', ')}.`;
  const keywords = rule.keywords.map((keyword) => `"${keyword}"`).join(' or ');
  return `${name}: ${keywords} goes to ${skill}, with priority ${rule.priority}.`;
}
