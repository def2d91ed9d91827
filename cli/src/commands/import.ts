import { Command, InvalidArgumentError, Option } from '@commander-js/extra-typings';
import { commaList } from '../arguments.js';

export const importCommand = new Command('import').description(
  'make skills of an API, an MCP server or contracts in other notations',
);

subcommand('openapi')
  .description('make a skill of each operation of an OpenAPI 3 document')
  .argument('<file>', 'JSON or YAML')
  .option('--tag <tags>', 'only the operations with one of these tags', commaList)
  .option(
    '--name <name>',
    "starts the names of its variables, secrets and permissions (default: the document's title)",
  )
  .option(
    '--base-url <url>',
    "the API's address, written into the contracts in place of a variable",
  )
  .option('--auth <scheme>', 'the security scheme to use where there is a choice, or "none"')
  .option(
    '--user-header <name>',
    'send the end user in this header; each skill then requires a user',
    matching(/^[\w-]{1,64}$/, 'X-User-Id'),
  )
  .option('--audience <audience>', 'what OAuth tokens are asked for')
  .addOption(
    new Option('--client-auth <place>', "where the OAuth client's secret is sent").choices([
      'basic',
      'body',
    ]),
  )
  .action(async (file, options) => {
    await (await import('../import/from-openapi.js')).fromOpenApi(file, options);
  });

subcommand('mcp')
  .description('make a skill of each tool of an MCP server')
  .argument('<name>', 'your name for the server', matching(/^\w[\w.-]{0,63}$/, 'files'))
  .argument('[command...]', 'after --, the program to start')
  .option('--url <url>', 'the address of a server that speaks Streamable HTTP')
  .option('--header <header>', '"Name: value", for --url; may be repeated', repeated)
  .option(
    '--connection <name>',
    "use each end user's own account (default: the server's name, if it has its own OAuth)",
    matching(/^[\w-]{1,64}$/, 'calendar'),
  )
  .option('--config <file>', 'the list of servers that has it (default: SKILLBUS_MCP_SERVERS_FILE)')
  .option('--tool <names>', 'only these tools', commaList)
  .option('--accept', 'adopt the tools that have changed since the last import')
  .action(async (name, words, options) => {
    await (await import('../import/from-mcp.js')).fromMcp(name, words, options);
  });

subcommand('contract')
  .description('make skills of contracts in JSON, YAML or Markdown, and the code beside them')
  .argument('<paths...>', 'files, or folders of them')
  .action(async (paths, options) => {
    await (await import('../import/from-contracts.js')).fromContracts(paths, options);
  });

function subcommand(name: string) {
  return importCommand
    .command(name)
    .option('--out <dir>', "where to put the skills' folders", 'skills')
    .option('--domain <name>', 'which executor runs them', matching(/^\w[\w-]{0,63}$/, 'orders'))
    .option(
      '--prefix <text>',
      "put before each skill's name",
      matching(/^[A-Za-z_][\w-]{0,31}$/, 'crm_'),
    )
    .option('--dry-run', 'say what would change, and write nothing');
}

function matching(pattern: RegExp, example: string): (text: string) => string {
  return (text) => {
    if (pattern.test(text)) return text;
    throw new InvalidArgumentError(`Use letters, digits, _ and -, such as ${example}.`);
  };
}

function repeated(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}
