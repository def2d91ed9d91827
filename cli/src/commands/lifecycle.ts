import { Command } from '@commander-js/extra-typings';
import { line } from '../arguments.js';
import { printStatus } from '../releases/print-status.js';
import { ask } from '../with-client.js';

const about = (name: string, description: string) =>
  new Command<[], { json?: boolean }>(name).description(description).argument('<name>');

export const disableCommand = about('disable', 'refuse every call to a skill, at once')
  .option('--reason <text>', 'for the record, and for its callers')
  .action(async (name, options) =>
    printStatus(await ask('disable', { name, reason: options.reason }), options),
  );

export const enableCommand = about('enable', 'let a disabled skill take calls').action(
  async (name, options) => printStatus(await ask('enable', { name }), options),
);

export const deprecateCommand = about(
  'deprecate',
  "tell a skill's callers what to move to, and by when",
)
  .requiredOption('--replacement <name>', 'a live skill; its own name means another line of it')
  .requiredOption('--retire-on <date>', 'such as 2030-12-31')
  .option('--line <major>', 'only this line', line)
  .action(async (name, { json, retireOn: retire_on, ...rest }) =>
    printStatus(await ask('deprecate', { name, retire_on, ...rest }), { json }),
  );

export const retireCommand = about('retire', 'remove a skill, or some of its versions, for good')
  .option('--version <range>', 'only these versions, such as 1.2.0 or 1.x')
  .option('--replacement <name>', 'what its callers are told to call instead')
  .option('--force', 'even though it has dependants or recent callers')
  .action(async (name, { json, ...rest }) =>
    printStatus(await ask('retire', { name, ...rest }), { json }),
  );
