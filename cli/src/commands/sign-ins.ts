import { Command } from '@commander-js/extra-typings';
import type { SignIn } from '#protocol';
import type { OptionsOf } from '../arguments.js';
import { type JsonOption, note, print, printJson } from '../terminal/output.js';
import { ask, askAllPages } from '../with-client.js';

export const signInsCommand = new Command('sign-ins').description(
  'list and revoke the MCP clients that people have signed in to (admin)',
);

const listing = signInsCommand
  .command('list')
  .description('list the sign-ins that are active')
  .option('--user <name>', "only this person's");
listing.action(list);

signInsCommand
  .command('revoke')
  .description('end a sign-in, at once')
  .argument('<sign-in>', "its id, or a name for all of that person's sign-ins")
  .action(revoke);

async function list({ json, user }: OptionsOf<typeof listing>): Promise<void> {
  const sign_ins = (await askAllPages('sign_ins.list', { user })).flatMap((page) => page.sign_ins);
  sign_ins.sort((a, b) => a.created_at.localeCompare(b.created_at));
  if (json) {
    printJson({ sign_ins });
    return;
  }
  if (sign_ins.length === 0) {
    note('There are no sign-ins.');
    return;
  }
  const { table } = await import('../terminal/table.js');
  const heading = ['ID', 'USER', 'CLIENT', 'RETURNS TO', 'PERMISSIONS', 'ENDS'];
  print(table([heading, ...sign_ins.map(rowOf)]).join('\n'));
}

function rowOf({ id, user, client, permissions, expires_at }: SignIn): string[] {
  const ends = `${expires_at.slice(0, 16)}Z`;
  return [id, user, client.name, client.returns_to, permissions.join(',') || '-', ends];
}

async function revoke(sign_in: string, { json }: JsonOption): Promise<void> {
  const { sign_ins } = await ask('sign_ins.revoke', { sign_in });
  if (json) printJson({ sign_ins });
  else
    print(sign_ins.map(({ user, client }) => `Signed ${user} out of ${client.name}.`).join('\n'));
}
