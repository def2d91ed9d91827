import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Command } from '@commander-js/extra-typings';
import type { Passwords } from '#broker-accounts';
import { brokerUserOf, domainOfUser } from '#protocol';
import { commaList, type OptionsOf } from '../arguments.js';
import { CliError } from '../failure.js';
import { note, print, printJson } from '../terminal/output.js';

const HOST_AND_PORT = /^([\w.-]+|\[[\da-f:]+\]):\d{1,5}$/i;

export const brokerConfigCommand = new Command('broker-config')
  .description("print nats-server's accounts, users and auth callout for a mesh")
  .argument('<dir>', 'a file for each user, with its password; those that are missing are made')
  .option('--domains <list>', 'domains whose executors need a user', commaList)
  .option('--routes <list>', 'host:port of each broker in a cluster', commaList)
  .option('--out <file>', 'write it there, and print no password');

type Options = OptionsOf<typeof brokerConfigCommand>;

brokerConfigCommand.action(brokerConfig);

async function brokerConfig(dir: string, options: Options): Promise<void> {
  const { domains = [], routes = [], out, json } = options;
  const { accountsConfig, CLUSTER_USER, isBrokerUser, routesConfig, SERVICE_USERS } =
    await import('#broker-accounts');
  const executors = domains.map((domain) => brokerUserOf('executor', domain));
  if (!executors.every(domainOfUser)) {
    throw new CliError("A domain's name has up to 64 letters, digits, _ and -.");
  }
  if (!routes.every((route) => HOST_AND_PORT.test(route))) {
    throw new CliError('Give each route as host:port, such as nats-0.example.com:6222.');
  }

  await mkdir(dir, { recursive: true, mode: 0o700 });
  const present = (await readdir(dir)).filter(isBrokerUser);
  const users = [...new Set([...SERVICE_USERS, ...executors, ...present])].sort();
  const passwords: Record<string, string> = {};
  for (const user of users) passwords[user] = await passwordOf(user, dir);

  let config = accountsConfig(passwords as Passwords);
  if (routes.length > 0) config += routesConfig(routes, await passwordOf(CLUSTER_USER, dir));

  if (out !== undefined) await writeFile(out, config, { mode: 0o600 });
  if (json) printJson(out === undefined ? { config, users } : { file: out, users });
  else print(out === undefined ? config.trimEnd() : `Wrote ${out}, for ${users.join(', ')}.`);
}

async function passwordOf(user: string, dir: string): Promise<string> {
  const { generatePassword, isPassword } = await import('#broker-accounts');
  const file = join(dir, user);
  if (!existsSync(file)) {
    await writeFile(file, generatePassword(), { mode: 0o600, flag: 'wx' });
    note(`Made a password for ${user}.`);
  }
  const password = (await readFile(file, 'utf8')).trim();
  if (isPassword(password)) return password;
  const rule = '16 to 256 letters, digits and + / = . ~ _ -';
  throw new CliError(`The password in ${file} must be ${rule}.`);
}
