import { Command } from '@commander-js/extra-typings';
import { type CreatedKey, type KeyInfo, ROLES, stateOfKey } from '#protocol';
import { commaList, duration, listOf, type OptionsOf } from '../arguments.js';
import { warnOfEmptyDomains } from '../check-domains.js';
import { type JsonOption, note, print, printJson } from '../terminal/output.js';
import { ask, askAllPages, withClient } from '../with-client.js';

export const keysCommand = new Command('keys').description(
  'create, list, rotate and revoke keys (admin)',
);

const creating = keysCommand
  .command('create')
  .description('create a key; it is shown only this once')
  .argument('<name>', "the caller's name in the audit trail")
  .option('--permissions <list>', 'such as order:read,stock:* or *', commaList)
  .option('--role <list>', `${ROLES.join(', ')} (default: agent)`, listOf(ROLES))
  .option(
    '--domains <list>',
    'where an agent calls, a publisher publishes or an approver approves, or *',
    commaList,
  )
  .option('--unattended', "no person watches it, so its writes need no user's confirmation")
  .option('--require-user-token', 'it calls skills only for verified users, with a User-Token')
  .option('--expires-in <duration>', 'such as 90d (default: never)', duration);
creating.action(create);

keysCommand.command('list').description('list keys, without their secrets').action(list);

const rotating = keysCommand
  .command('rotate')
  .description('give a caller a new key, and let its old one expire')
  .argument('<key>', 'its id or its name')
  .option('--grace <duration>', 'how long the old key still works (default: 1d)', duration)
  .option('--expires-in <duration>', 'default: as long as the old key was given', duration);
rotating.action(rotate);

keysCommand
  .command('revoke')
  .description('revoke a key, at once')
  .argument('<key>', "its id, or a name for all of that caller's keys")
  .action(revoke);

async function create(name: string, options: OptionsOf<typeof creating>): Promise<void> {
  const { json, role: roles, expiresIn: expires_in_ms, requireUserToken, ...grant } = options;
  const created = await withClient(async (client) => {
    // A publisher's domain often has no skills yet.
    const limits = roles?.includes('publisher') ? [] : grant.domains;
    await warnOfEmptyDomains(
      client,
      limits?.filter((domain) => domain !== '*'),
    );
    return client.request('keys.create', {
      name,
      roles,
      expires_in_ms,
      requires_user_token: requireUserToken,
      ...grant,
    });
  });
  showNew(created, options);
}

async function rotate(key: string, options: OptionsOf<typeof rotating>): Promise<void> {
  const { grace: grace_ms, expiresIn: expires_in_ms } = options;
  showNew(await ask('keys.rotate', { key, grace_ms, expires_in_ms }), options);
}

function showNew(created: CreatedKey, { json }: JsonOption): void {
  if (json) {
    printJson(created);
  } else {
    const { id, caller, key } = created;
    note(`Created the key ${id} for ${caller.name}. Keep it now: it cannot be shown again.`);
    print(key);
  }
}

async function list({ json }: JsonOption): Promise<void> {
  const keys = (await askAllPages('keys.list', {})).flatMap((page) => page.keys);
  keys.sort((a, b) => a.created_at.localeCompare(b.created_at));
  if (json) {
    printJson({ keys });
  } else {
    const { table } = await import('../terminal/table.js');
    const heading = ['ID', 'NAME', 'ROLES', 'PERMISSIONS', 'DOMAINS', 'CREATED', 'STATE'];
    print(table([heading, ...keys.map(rowOf)]).join('\n'));
  }
}

function rowOf(key: KeyInfo): string[] {
  const lists = [key.roles, key.permissions, key.domains].map((items) => items.join(',') || '-');
  return [key.id, key.caller.name, ...lists, key.created_at.slice(0, 10), describeState(key)];
}

function describeState(key: KeyInfo): string {
  const state = stateOfKey(key);
  if (state !== 'active') return state;
  const parts = [
    key.expires_at ? `active until ${key.expires_at.slice(0, 16)}Z` : 'active',
    key.unattended && 'unattended',
    key.requires_user_token && 'requires a user token',
    key.replaced_by && `replaced by ${key.replaced_by}`,
  ];
  return parts.filter(Boolean).join(', ');
}

async function revoke(key: string, { json }: JsonOption): Promise<void> {
  const { keys } = await ask('keys.revoke', { key });
  if (json) printJson({ keys });
  else print(keys.map(({ id, caller }) => `Revoked the key ${id} of ${caller.name}.`).join('\n'));
}
