import type { Command } from 'commander';
import type { RequestOf } from '#protocol';
import { line } from '../arguments.js';
import { printStatus } from '../releases/print-status.js';
import type { JsonOption } from '../terminal/output.js';
import { ask } from '../with-client.js';

interface DeprecateOptions extends JsonOption {
  replacement: string;
  retireOn: string;
  line?: number;
}

type RetireOptions = JsonOption & Omit<RequestOf<'retire'>, 'name'>;

export function addLifecycle(program: Command): void {
  program
    .command('disable')
    .description('refuse every call to a skill, at once')
    .argument('<name>')
    .option('--reason <text>', 'for the record, and for its callers')
    .action(async (name: string, options: JsonOption & { reason?: string }) =>
      printStatus(await ask('disable', { name, reason: options.reason }), options),
    );
  program
    .command('enable')
    .description('let a disabled skill take calls')
    .argument('<name>')
    .action(async (name: string, options: JsonOption) =>
      printStatus(await ask('enable', { name }), options),
    );
  program
    .command('deprecate')
    .description("tell a skill's callers what to move to, and by when")
    .argument('<name>')
    .requiredOption('--replacement <name>', 'a live skill; its own name means another line of it')
    .requiredOption('--retire-on <date>', 'such as 2030-12-31')
    .option('--line <major>', 'only this line', line)
    .action(async (name: string, { json, retireOn: retire_on, ...rest }: DeprecateOptions) =>
      printStatus(await ask('deprecate', { name, retire_on, ...rest }), { json }),
    );
  program
    .command('retire')
    .description('remove a skill, or some of its versions, for good')
    .argument('<name>')
    .option('--version <range>', 'only these versions, such as 1.2.0 or 1.x')
    .option('--replacement <name>', 'what its callers are told to call instead')
    .option('--force', 'even though it has dependants or recent callers')
    .action(async (name: string, { json, ...rest }: RetireOptions) =>
      printStatus(await ask('retire', { name, ...rest }), { json }),
    );
}
