import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import {
  MAX_CONTRACT_BYTES,
  type McpSource,
  type Setting,
  settingName,
} from '#authoring/importers';
import { reasonOf } from '#contract';
import { mapValues } from '#json';
import { type Endpoint, fill, fillProgram, parseServers, settingsOf } from '#mcp-client';
import { CliError } from '../failure.js';
import { readText } from './read-text.js';

const CONFINEMENT =
  'An executor lets the server reach only the "files" and "network" of its entry. Add :rw to a path that it must write, and list the hosts that it calls or is downloaded from.';

export interface ServerOptions {
  url?: string;
  header?: string[];
  config?: string;
  connection?: string;
}

interface Server {
  /** How to reach it now. */
  endpoint: Endpoint;
  address?: McpSource['address'];
  settings: Setting[];
  /** What else an operator must do. */
  advice?: string;
}

export function locateServer(name: string, words: string[], options: ServerOptions): Server {
  const [command, ...args] = words;
  const { url, header = [], config, connection } = options;
  if ([command, url, config].filter((way) => way !== undefined).length > 1) {
    throw new CliError('Give only one of a command, --url and --config.');
  }
  if (url !== undefined) return atAddress(name, url, header, connection !== undefined);
  if (connection) throw new CliError('--connection is only for a server with a --url.');
  if (header.length > 0) throw new CliError('--header is only for a server with a --url.');
  if (command === undefined) return listed(name, config);

  const folders = args.filter((arg) => existsSync(arg) && statSync(arg).isDirectory());
  const program = { command, args, files: folders.map((folder) => resolve(folder)), network: [] };
  const entry = JSON.stringify({ mcpServers: { [name]: program } });
  const advice = `A contract cannot start a program. Put this in a file, and name that in the executor's SKILLBUS_MCP_SERVERS_FILE:\n  ${entry}\n${CONFINEMENT}`;
  return { ...withSettings({ ...program, env: {}, confined: true }), advice };
}

/** The address and each header's value may be credentials, so contracts name settings for them. */
function atAddress(name: string, url: string, written: string[], hasConnection: boolean): Server {
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) {
    throw new CliError('--url must be an address such as https://mcp.example.com/mcp.');
  }
  const isSecret = new URL(url).search !== '';
  const urlName = settingName(name, 'mcp url');
  const headers = written.map((header) => {
    const [, key, value] = /^([\w-]+):\s*(.+)$/.exec(header) ?? [];
    if (key === undefined || value === undefined)
      throw new CliError('Write --header as "Name: value".');
    return { key, value, secret: settingName(name, key) };
  });
  // With a connection, a token that is given here serves only to list the tools.
  const kept = headers.filter(({ key }) => !hasConnection || key.toLowerCase() !== 'authorization');
  const templates = kept.map(({ key, secret }) => [key, `\${secrets.${secret}}`] as const);
  return {
    endpoint: { url, headers: Object.fromEntries(headers.map(({ key, value }) => [key, value])) },
    address: {
      url: isSecret ? `\${secrets.${urlName}}` : `\${${urlName}}`,
      ...(kept.length > 0 && { headers: Object.fromEntries(templates) }),
    },
    settings: [
      { kind: isSecret ? 'secret' : 'variable', name: urlName, about: 'The address that you gave' },
      ...kept.map(({ key, secret }): Setting => ({
        kind: 'secret',
        name: secret,
        about: `The whole value of the header ${key}`,
      })),
    ],
  };
}

function listed(name: string, config: string | undefined): Server {
  const file = config ?? process.env.SKILLBUS_MCP_SERVERS_FILE;
  let servers;
  try {
    servers = parseServers(
      file ? readText(file, MAX_CONTRACT_BYTES) : (process.env.SKILLBUS_MCP_SERVERS ?? '{}'),
    );
  } catch (error) {
    throw new CliError(`${file ?? 'SKILLBUS_MCP_SERVERS'}: ${reasonOf(error)}`);
  }
  const server = servers.get(name);
  if (!server) {
    const others = servers.size > 0 ? ` The list has ${[...servers.keys()].join(', ')}.` : '';
    throw new CliError(
      `Say where ${name} is: give --url, --config, or its command after --.${others}`,
    );
  }
  const advice = [
    config && `Name ${config} in the executor's SKILLBUS_MCP_SERVERS_FILE.`,
    'command' in server && server.confined && CONFINEMENT,
  ];
  return { ...withSettings(server), advice: advice.filter(Boolean).join(' ') || undefined };
}

/** Takes secrets and variables from the environment, as an executor would. */
function withSettings(written: Endpoint): Server {
  const { secrets, variables } = settingsOf(written);
  const read = (prefix: string, names: string[]): Record<string, string> =>
    Object.fromEntries(
      names.map((name) => {
        const value = process.env[prefix + name];
        if (!value) throw new CliError(`The server needs ${prefix}${name}. Set it.`);
        return [name, value];
      }),
    );
  const values = {
    secrets: read('SKILLBUS_SECRET_', secrets),
    variables: read('SKILLBUS_VAR_', variables),
  };
  const about = 'As for this import';
  const settings = [
    ...variables.map((name): Setting => ({ kind: 'variable', name, about })),
    ...secrets.map((name): Setting => ({ kind: 'secret', name, about })),
  ];
  if (!('url' in written)) return { endpoint: fillProgram(written, values), settings };
  const headers = mapValues(written.headers, (text) => fill(text, values));
  return { endpoint: { url: fill(written.url, values), headers }, settings };
}
