import type { Command } from 'commander';
import type { Skillbus } from '#client';
import type { Guard } from '#protocol';
import { type JsonOption, print, printJson } from '../terminal/output.js';
import { withClient } from '../with-client.js';

export function addGuards(program: Command): void {
  const guards = program
    .command('guards')
    .description('name the skill that must allow each call in a domain');
  guards
    .command('list', { isDefault: true })
    .description('list the guarded domains')
    .action((options: JsonOption) => act(options, (client) => client.request('guards.list', {})));
  guards
    .command('set')
    .description('give a domain a guard (admin)')
    .argument('<domain>')
    .argument('<skill>')
    .action((domain: string, skill: string, options: JsonOption) =>
      act(options, (client) => client.request('guards.set', { domain, skill })),
    );
  guards
    .command('remove')
    .description("remove a domain's guard (admin)")
    .argument('<domain>')
    .action((domain: string, options: JsonOption) =>
      act(options, (client) => client.request('guards.set', { domain })),
    );
}

async function act(
  { json }: JsonOption,
  request: (client: Skillbus) => Promise<{ guards: Guard[] }>,
): Promise<void> {
  const { guards } = await withClient(request);
  const lines = guards.map(({ domain, skill }) => `${domain} is guarded by ${skill}.`);
  if (json) printJson({ guards });
  else print(lines.join('\n') || 'No domain has a guard.');
}
