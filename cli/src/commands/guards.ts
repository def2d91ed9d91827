import { Command } from '@commander-js/extra-typings';
import type { Guard } from '#protocol';
import { type JsonOption, print, printJson } from '../terminal/output.js';
import { ask } from '../with-client.js';

export const guardsCommand = new Command('guards').description(
  'name the skill that must allow each call in a domain',
);

guardsCommand
  .command('list', { isDefault: true })
  .description('list the guarded domains')
  .action(async (options: JsonOption) => show(await ask('guards.list', {}), options));

guardsCommand
  .command('set')
  .description('give a domain a guard (admin)')
  .argument('<domain>')
  .argument('<skill>')
  .action(set);

guardsCommand
  .command('remove')
  .description("remove a domain's guard (admin)")
  .argument('<domain>')
  .action((domain: string, options: JsonOption) => set(domain, undefined, options));

async function set(domain: string, skill: string | undefined, options: JsonOption): Promise<void> {
  show(await ask('guards.set', { domain, skill }), options);
}

function show({ guards }: { guards: Guard[] }, { json }: JsonOption): void {
  const lines = guards.map(({ domain, skill }) => `${domain} is guarded by ${skill}.`);
  if (json) printJson({ guards });
  else print(lines.join('\n') || 'No domain has a guard.');
}
