import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { realpath } from 'node:fs/promises';
import { Command, Option } from '@commander-js/extra-typings';
import type { Skillbus } from '#client';
import type { Answer } from '#tools/mcp';
import { duration, type OptionsOf } from '../arguments.js';
import { warnOfEmptyDomains } from '../check-domains.js';
import { CliError } from '../failure.js';
import { stopRequested } from '../shutdown.js';
import { note } from '../terminal/output.js';
import { withClient } from '../with-client.js';

const mode = new Option(
  '--mode <mode>',
  'a tool for each skill, or three that search and call them',
);

export const mcpCommand = new Command('mcp')
  .description('serve your skills to an MCP client, over standard input and output')
  .addOption(mode.choices(['all', 'search']).default('all'))
  .option('--domain <name>', "only this domain's skills")
  .option('--user <id>', 'the end user to act for')
  .option('--files <folder...>', 'let the model upload the files in these folders')
  .option('--wait <duration>', 'how long a call waits for a job (default: 45s)', duration);

type Options = OptionsOf<typeof mcpCommand>;

mcpCommand.action(async (options) => {
  await withClient((client) => serve(client, options));
  // A long poll may still be open.
  process.exit();
});

async function serve(
  client: Skillbus,
  { mode, domain, user, wait, files = [] }: Options,
): Promise<void> {
  const folders = await Promise.all(files.map(existingFolder));
  const { serveStdio, StdioServerTransport } = await import('@modelcontextprotocol/server/stdio');
  const { Toolbox } = await import('#tools');
  const { Acknowledgements, createSkillServer, onCatalogChange, withExactArguments } =
    await import('#tools/mcp');
  // A wrong address or key shows best as a server that does not start.
  await client.request('list', { names: [] });
  await warnOfEmptyDomains(client, domain);

  let latest: ReturnType<typeof createSkillServer> | undefined;
  const session = randomUUID();
  const acknowledgements = new Acknowledgements();
  const onAnswer = (answer: Answer): void => acknowledgements.schedule(client, answer);
  const toolbox = new Toolbox(client, { mode, domain, uploads: { folders }, onWarning: note });
  const serving = { client, toolbox, user, session, jobWaitMs: wait, onAnswer };
  const options = { domain, announcesChanges: true, onWarning: note };
  const transport = new StdioServerTransport(withExactArguments(process.stdin));
  const server = serveStdio(() => (latest = createSkillServer(serving, options)), {
    transport,
    onerror: (error) => note(error.message),
  });
  const receive = transport.onmessage;
  transport.onmessage = (message) => {
    void acknowledgements.hear(client, session, message);
    receive?.(message);
  };

  const done = new AbortController();
  const announcing = onCatalogChange(client, done.signal, () => {
    latest?.sendToolListChanged();
    latest?.sendResourceListChanged();
  });
  try {
    await Promise.race([once(process.stdin, 'end'), stopRequested(), announcing]);
  } finally {
    done.abort();
    await server.close();
    await acknowledgements.drain();
  }
}

function existingFolder(path: string): Promise<string> {
  return realpath(`${path}/`).catch(() => {
    throw new CliError(`--files names ${path}, and there is no such folder.`);
  });
}
