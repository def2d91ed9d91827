import type { CommandUnknownOpts } from '@commander-js/extra-typings';
import { program } from '../../cli/src/program.js';
import { table } from './markdown.js';
import { withRegions } from './regions.js';

export function cliReference(): Promise<Record<string, string>> {
  const { commands } = program;
  const index = commands.map((each) => [`[\`${each.name()}\`](#${each.name()})`, purpose(each)]);
  const regions = new Map([['index', table(['Command', 'Purpose'], index)]]);
  for (const command of commands) regions.set(command.name(), section(command, [command.name()]));
  return withRegions('docs/reference/cli.md', regions);
}

function section(command: CommandUnknownOpts, path: string[]): string {
  const help = command.createHelp();
  const options = command.options.filter(({ long }) => long !== '--json');
  const rows = [
    ...help.visibleArguments(command).map((each) => [each.name(), help.argumentDescription(each)]),
    ...options.map((each) => [each.flags, help.optionDescription(each)]),
  ].flatMap(([name, text]) => (text ? [[`\`${name ?? ''}\``, prose(text)]] : []));
  return [
    `#${'#'.repeat(path.length)} ${path.join(' ')}`,
    `\`${help.commandUsage(command)}\``,
    `${purpose(command)}.`,
    rows.length > 0 ? table(['Argument or option', 'Meaning'], rows) : '',
    ...command.commands.map((each) => section(each, [...path, each.name()])),
  ].join('\n\n');
}

function purpose(command: CommandUnknownOpts): string {
  return prose(command.description());
}

/** Help is plain text, in which `*` stands for itself. */
function prose(help: string): string {
  return help.replace(/^[a-z]/, (first) => first.toUpperCase()).replaceAll('*', '\\*');
}
