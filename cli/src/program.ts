import { Command, type CommandUnknownOpts } from '@commander-js/extra-typings';
import { printable } from '#authoring/text';
import { approvalsCommand } from './commands/approvals.js';
import { attachmentsCommand } from './commands/attachments.js';
import { auditCommand } from './commands/audit.js';
import { backupCommand } from './commands/backup.js';
import { brokerConfigCommand } from './commands/broker-config.js';
import { checkCommand } from './commands/check.js';
import { connectionsCommand } from './commands/connections.js';
import { demoCommand } from './commands/demo.js';
import { describeCommand } from './commands/describe.js';
import { devCommand } from './commands/dev.js';
import { diffCommand } from './commands/diff.js';
import { doctorCommand } from './commands/doctor.js';
import { exportCommand } from './commands/export.js';
import { gapsCommand } from './commands/gaps.js';
import { guardsCommand } from './commands/guards.js';
import { healthCommand } from './commands/health.js';
import { importCommand } from './commands/import.js';
import { invokeCommand } from './commands/invoke.js';
import { jobsCommand } from './commands/jobs.js';
import { keysCommand } from './commands/keys.js';
import {
  deprecateCommand,
  disableCommand,
  enableCommand,
  retireCommand,
} from './commands/lifecycle.js';
import { listCommand } from './commands/list.js';
import { mcpCommand } from './commands/mcp.js';
import { newCommand } from './commands/new.js';
import { publishCommand } from './commands/publish.js';
import { receiptCommand } from './commands/receipt.js';
import { replayCommand } from './commands/replay.js';
import { restoreCommand } from './commands/restore.js';
import { reviewsCommand } from './commands/reviews.js';
import { rolloutCommand } from './commands/rollout.js';
import { rulesCommand } from './commands/rules.js';
import { searchCommand } from './commands/search.js';
import { serveCommand } from './commands/serve.js';
import { signInsCommand } from './commands/sign-ins.js';
import { testCommand } from './commands/test.js';
import { typesCommand } from './commands/types.js';
import { VERSION } from './package-root.js';

/** Each imports what is heavy only when it runs, so that no command pays for another's start-up. */
const COMMANDS = [
  devCommand,
  demoCommand,
  newCommand,
  importCommand,
  checkCommand,
  testCommand,
  typesCommand,
  invokeCommand,
  jobsCommand,
  attachmentsCommand,
  listCommand,
  searchCommand,
  describeCommand,
  receiptCommand,
  exportCommand,
  mcpCommand,
  diffCommand,
  publishCommand,
  rolloutCommand,
  replayCommand,
  disableCommand,
  enableCommand,
  deprecateCommand,
  retireCommand,
  healthCommand,
  doctorCommand,
  approvalsCommand,
  keysCommand,
  signInsCommand,
  guardsCommand,
  connectionsCommand,
  reviewsCommand,
  rulesCommand,
  gapsCommand,
  auditCommand,
  backupCommand,
  restoreCommand,
  serveCommand,
  brokerConfigCommand,
];

const ENVIRONMENT_HELP = `
Environment:
  SKILLBUS_URL  the mesh, nats://… or http://… (default: nats://127.0.0.1:4222)
  SKILLBUS_KEY  your key; "skillbus dev" prints some`;

export const program = new Command('skillbus')
  .description('A skill mesh for LLM agents.')
  .version(VERSION)
  // Otherwise the root's --version would take that of `invoke` and `describe`.
  .enablePositionalOptions()
  .exitOverride()
  .configureOutput({ outputError: (text, write) => write(printable(text)) })
  .showHelpAfterError('Add --help to see the usage.')
  .addHelpText('after', ENVIRONMENT_HELP);
for (const command of COMMANDS) program.addCommand(command);
applyDefaults(program);

/** A command that was made on its own has none of its parent's settings. */
function applyDefaults(command: CommandUnknownOpts): void {
  if (command.commands.length === 0) command.option('--json', 'print JSON, for programs');
  for (const each of command.commands) applyDefaults(each.copyInheritedSettings(command));
}
