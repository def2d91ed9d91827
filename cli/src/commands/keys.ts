import type { Command } from 'commander';
import type { Skillbus } from '#client';
import { type KeyInfo, type Role, ROLES } from '#protocol';
import { commaList, listOf } from '../arguments.js';
import { type JsonOption, note, print, printJson } from '../terminal/output.js';
import { withClient } from '../with-client.js';

interface CreateOptions extends JsonOption {
  permissions?: string[];
  role?: Role[];
  domains?: string[];
  unattended?: boolean;
}

export function addKeys(program: Command): void {
  const keys = program.command('keys').description('create, list and revoke keys (admin)');
  keys
    .command('create')
    .description('create a key; it is shown only this once')
    .argument('<name>', "the caller's name in the audit trail")
    .option('--permissions <list>', 'such as order:read,stock:* or *', commaList)
    .option('--role <list>', `${ROLES.join(', ')} (default: agent)`, listOf(ROLES))
    .option('--domains <list>', 'those that a publisher may publish to, or *', commaList)
    .option('--unattended', 'mark it as an agent that no person watches')
    .action(create);
  keys.command('list').description('list keys, without their secrets').action(list);
  keys
    .command('revoke')
    .description('revoke a key')
    .argument('<key>', 'its id or its name')
    .action(revoke);
}

async function create(name: string, options: CreateOptions): Promise<void> {
  const { json, role: roles, ...grant } = options;
  const created = await withClient((client) =>
    client.request('keys.create', { name, roles, ...grant }),
  );
  if (json) {
    printJson(created);
  } else {
    note(`Created the key ${created.id} for ${name}. Keep it now: it cannot be shown again.`);
    print(created.key);
  }
}

async function list({ json }: JsonOption): Promise<void> {
  const keys = await withClient(allKeys);
  if (json) {
    printJson({ keys });
  } else {
    const { table } = await import('../terminal/table.js');
    const heading = ['ID', 'NAME', 'ROLES', 'PERMISSIONS', 'DOMAINS', 'CREATED', 'STATE'];
    print(table([heading, ...keys.map(rowOf)]).join('\n'));
  }
}

async function allKeys(client: Skillbus): Promise<KeyInfo[]> {
  const keys: KeyInfo[] = [];
  let after: string | undefined;
  do {
    const page = await client.request('keys.list', { after });
    keys.push(...page.keys);
    after = page.next;
  } while (after !== undefined);
  return keys.sort((a, b) => a.created_at.localeCompare(b.created_at));
}

function rowOf(key: KeyInfo): string[] {
  const lists = [key.roles, key.permissions, key.domains].map((items) => items.join(',') || '-');
  const active = key.unattended ? 'active, unattended' : 'active';
  const state = key.revoked_at ? 'revoked' : active;
  return [key.id, key.caller.name, ...lists, key.created_at.slice(0, 10), state];
}

async function revoke(key: string, { json }: JsonOption): Promise<void> {
  const revoked = await withClient((client) => client.request('keys.revoke', { key }));
  if (json) printJson(revoked);
  else print(`Revoked the key ${revoked.id} of ${revoked.caller.name}.`);
}
