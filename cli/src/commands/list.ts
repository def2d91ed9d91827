import { Command } from '@commander-js/extra-typings';
import { warnOfEmptyDomains } from '../check-domains.js';
import { type JsonOption, note, print, printJson } from '../terminal/output.js';
import { withClient } from '../with-client.js';

export const listCommand = new Command('list')
  .description('list the skills that your key may see')
  .option('--domain <name>', "only this domain's")
  .action(list);

async function list({ domain, json }: JsonOption & { domain?: string }): Promise<void> {
  const skills = await withClient(async (client) => {
    await warnOfEmptyDomains(client, domain);
    return client.list({ domain });
  });
  if (json) {
    printJson({ skills });
  } else if (skills.length === 0) {
    if (domain === undefined) note('There are no skills that this key may see.');
  } else {
    const { table } = await import('../terminal/table.js');
    const rows = skills.map((s) => [
      s.name,
      s.version,
      s.domain,
      s.mode ? `${s.effect} ${s.mode}` : s.effect,
      s.description,
    ]);
    print(table([['NAME', 'VERSION', 'DOMAIN', 'EFFECT', 'DESCRIPTION'], ...rows]).join('\n'));
  }
}
