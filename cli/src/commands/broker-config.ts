import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Command } from 'commander';
import type { Passwords } from '#accounts';
import { brokerUserOf, domainOfUser } from '#protocol';
import { commaList } from '../arguments.js';
import { CliError } from '../failure.js';
import { type JsonOption, note, print, printJson } from '../terminal/output.js';

interface Options extends JsonOption {
  domains?: string[];
}

export function addBrokerConfig(program: Command): void {
  program
    .command('broker-config')
    .description("print nats-server's accounts, users and auth callout for a mesh")
    .argument('<dir>', 'a file for each user, with its password; those that are missing are made')
    .option('--domains <list>', 'domains whose executors need a user', commaList)
    .action(brokerConfig);
}

async function brokerConfig(dir: string, { domains = [], json }: Options): Promise<void> {
  const { accountsConfig, generatePassword, isBrokerUser, isPassword, SERVICE_USERS } =
    await import('#accounts');
  const executors = domains.map((domain) => brokerUserOf('executor', domain));
  if (!executors.every(domainOfUser)) {
    throw new CliError("A domain's name has up to 64 letters, digits, _ and -.");
  }

  await mkdir(dir, { recursive: true, mode: 0o700 });
  for (const user of [...SERVICE_USERS, ...executors]) {
    if (existsSync(join(dir, user))) continue;
    await writeFile(join(dir, user), generatePassword(), { mode: 0o600, flag: 'wx' });
    note(`Made a password for ${user}.`);
  }

  const passwords: Record<string, string> = {};
  for (const user of (await readdir(dir)).filter(isBrokerUser).sort()) {
    const password = (await readFile(join(dir, user), 'utf8')).trim();
    if (!isPassword(password)) {
      const rule = '16 to 256 letters, digits and + / = . ~ _ -';
      throw new CliError(`The password in ${join(dir, user)} must be ${rule}.`);
    }
    passwords[user] = password;
  }

  const config = accountsConfig(passwords as Passwords);
  if (json) printJson({ config, users: Object.keys(passwords) });
  else print(config.trimEnd());
}
