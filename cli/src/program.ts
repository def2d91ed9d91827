import { Command } from 'commander';
import { printable } from '#authoring/text';
import { addApprovals } from './commands/approvals.js';
import { addAudit } from './commands/audit.js';
import { addBackup } from './commands/backup.js';
import { addBrokerConfig } from './commands/broker-config.js';
import { addCheck } from './commands/check.js';
import { addDemo } from './commands/demo.js';
import { addDescribe } from './commands/describe.js';
import { addDev } from './commands/dev.js';
import { addDiff } from './commands/diff.js';
import { addDoctor } from './commands/doctor.js';
import { addExport } from './commands/export.js';
import { addGaps } from './commands/gaps.js';
import { addGuards } from './commands/guards.js';
import { addHealth } from './commands/health.js';
import { addImport } from './commands/import.js';
import { addInvoke } from './commands/invoke.js';
import { addKeys } from './commands/keys.js';
import { addLifecycle } from './commands/lifecycle.js';
import { addList } from './commands/list.js';
import { addMcp } from './commands/mcp.js';
import { addNew } from './commands/new.js';
import { addPublish } from './commands/publish.js';
import { addReceipt } from './commands/receipt.js';
import { addReplay } from './commands/replay.js';
import { addRestore } from './commands/restore.js';
import { addReviews } from './commands/reviews.js';
import { addRollout } from './commands/rollout.js';
import { addRules } from './commands/rules.js';
import { addSearch } from './commands/search.js';
import { addServe } from './commands/serve.js';
import { addTest } from './commands/test.js';
import { addTypes } from './commands/types.js';
import { VERSION } from './package-root.js';

/** Each imports what is heavy only when it runs, so that no command pays for another's start-up. */
const COMMANDS = [
  addDev,
  addDemo,
  addNew,
  addImport,
  addCheck,
  addTest,
  addTypes,
  addInvoke,
  addList,
  addSearch,
  addDescribe,
  addReceipt,
  addExport,
  addMcp,
  addDiff,
  addPublish,
  addRollout,
  addReplay,
  addLifecycle,
  addHealth,
  addDoctor,
  addApprovals,
  addKeys,
  addGuards,
  addReviews,
  addRules,
  addGaps,
  addAudit,
  addBackup,
  addRestore,
  addServe,
  addBrokerConfig,
];

const ENVIRONMENT_HELP = `
Environment:
  SKILLBUS_URL  the mesh, nats://… or http://… (default: nats://127.0.0.1:4222)
  SKILLBUS_KEY  your key; "skillbus dev" prints some`;

export function buildProgram(): Command {
  const program = new Command('skillbus')
    .description('A skill mesh for LLM agents.')
    .version(VERSION)
    // Otherwise the root's --version would take that of `invoke` and `describe`.
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({ outputError: (text, write) => write(printable(text)) })
    .showHelpAfterError('Add --help to see the usage.')
    .addHelpText('after', ENVIRONMENT_HELP);
  for (const add of COMMANDS) add(program);
  offerJson(program);
  return program;
}

function offerJson(command: Command): void {
  if (command.commands.length === 0) command.option('--json', 'print JSON, for programs');
  command.commands.forEach(offerJson);
}
