import { Command, Option } from '@commander-js/extra-typings';
import { type ConnectedAccount, type ConnectionInfo, type OutputOf, unwrap } from '#protocol';
import { commaList, type OptionsOf } from '../arguments.js';
import { CliError } from '../failure.js';
import { type JsonOption, print, printJson } from '../terminal/output.js';
import { ask, withClient } from '../with-client.js';

export const connectionsCommand = new Command('connections').description(
  "let skills use each end user's own account at a service",
);

const adding = connectionsCommand
  .command('add')
  .description('add or replace a connection (admin)')
  .argument('<name>', 'what contracts call it')
  .requiredOption('--authorize-url <url>', "the provider's authorization endpoint")
  .requiredOption('--token-url <url>', 'its token endpoint')
  .option('--revoke-url <url>', 'its revocation endpoint, if it has one')
  .option('--client-id <id>', 'the id that the provider gave the mesh')
  .addOption(
    new Option(
      '--register-url <url>',
      'register the mesh there, in place of --client-id',
    ).conflicts(['clientId', 'clientSecretStdin', 'clientAuth']),
  )
  .option(
    '--client-secret-stdin',
    'read the secret from standard input, not SKILLBUS_CLIENT_SECRET',
  )
  .addOption(
    new Option('--client-auth <place>', 'where the secret is sent (default: basic)').choices([
      'basic',
      'body',
    ] as const),
  )
  .requiredOption('--hosts <list>', 'the only hosts that a token may be sent to', commaList)
  .option('--scopes <list>', 'what to ask each user for', commaList)
  .option('--resource <url>', 'the resource to ask for, as an MCP server needs')
  .option(
    '--domains <list>',
    'whose skills may use it, or * (default: skills that an executor or an admin published)',
    commaList,
  )
  .option('--verified-only', 'refuse end users whom a caller only claims');
adding.action(async (name, options) => {
  await (await import('../connections/add-connection.js')).addConnection(name, options);
});

export type AddOptions = OptionsOf<typeof adding>;

connectionsCommand
  .command('list', { isDefault: true })
  .description('list the connections, without their secrets')
  .action(list);

connectionsCommand
  .command('remove')
  .description("remove a connection, and delete every user's tokens for it (admin)")
  .argument('<name>')
  .action(remove);

const listingAccounts = connectionsCommand
  .command('accounts')
  .description("list an end user's connected accounts, or everybody's (admin)")
  .argument('[name]', 'only those at this connection')
  .option('--user <id>', "one of this key's end users");
listingAccounts.action(accounts);

const disconnecting = connectionsCommand
  .command('disconnect')
  .description("delete an end user's tokens for a connection")
  .argument('<name>')
  .option('--user <id>', "one of this key's end users")
  .addOption(new Option('--account <id>', "anybody's account (admin)").conflicts('user'));
disconnecting.action(disconnect);

async function list({ json }: JsonOption): Promise<void> {
  const { connections } = await ask('connections.list', {});
  const rowOf = ({ name, hosts, scopes, domains, skills }: ConnectionInfo): string[] => [
    name,
    ...[hosts, scopes, domains, skills].map((items) => items.join(',') || '-'),
  ];
  if (json) printJson({ connections });
  else if (connections.length === 0) print('There are no connections.');
  else
    await printTable([['NAME', 'HOSTS', 'SCOPES', 'DOMAINS', 'SKILLS'], ...connections.map(rowOf)]);
}

async function remove(name: string, { json }: JsonOption): Promise<void> {
  const removed = await ask('connections.remove', { name });
  if (json) printJson(removed);
  else print(`Removed ${name}. Connected accounts that were deleted: ${removed.accounts}.`);
}

async function accounts(
  connection: string | undefined,
  { user, json }: OptionsOf<typeof listingAccounts>,
): Promise<void> {
  const pages: OutputOf<'connections.accounts'>[] = [];
  await withClient(async (client) => {
    do {
      const request = { connection, all: user === undefined, after: pages.at(-1)?.next };
      pages.push(unwrap(await client.send('connections.accounts', request, { user })));
    } while (pages.at(-1)?.next !== undefined);
  });
  const found = pages.flatMap((page) => page.accounts);
  const rowOf = (account: ConnectedAccount): string[] => [
    account.connection,
    account.user,
    account.caller ? `claimed by ${account.caller.name}` : 'verified',
    account.state,
    account.connected_at.slice(0, 10),
    account.id,
  ];
  if (json) printJson({ accounts: found });
  else if (found.length === 0) print('No account is connected.');
  else
    await printTable([
      ['CONNECTION', 'USER', 'IDENTITY', 'STATE', 'SINCE', 'ID'],
      ...found.map(rowOf),
    ]);
}

async function disconnect(
  connection: string,
  { user, account: id, json }: OptionsOf<typeof disconnecting>,
): Promise<void> {
  if (user === undefined && id === undefined) {
    throw new CliError('Say whose account it is, with --user or --account.');
  }
  const { account } = unwrap(
    await withClient((client) =>
      client.send('connections.disconnect', { connection, account: id }, { user }),
    ),
  );
  if (json) printJson({ account });
  else if (account) print(`Disconnected the ${connection} account of ${account.user}.`);
  else if (id !== undefined) print(`No such account was connected at ${connection}.`);
  else {
    print(`Nothing was disconnected: ${user} has no ${connection} account through this key.`);
    print('An admin can find any account with "skillbus connections accounts", and use --account.');
  }
}

async function printTable(rows: string[][]): Promise<void> {
  const { table } = await import('../terminal/table.js');
  print(table(rows).join('\n'));
}
