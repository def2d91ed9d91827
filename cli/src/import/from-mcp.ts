import { importMcp, type McpSource, TOKEN_HEADER } from '#authoring/importers';
import { indent } from '#authoring/text';
import {
  causesOf,
  connect,
  type Endpoint,
  isUnauthorized,
  pinOf,
  spawnUnconfined,
} from '#mcp-client';
import { MEBIBYTE } from '#protocol';
import { Outbound } from '#service-kit';
import { CliError } from '../failure.js';
import { discoverOAuth, type ServerOAuth, signInOnce } from './mcp-oauth.js';
import { locateServer, type ServerOptions } from './mcp-server.js';
import { type CommonOptions, runImport } from './run-import.js';

const LIST_TIMEOUT_MS = 30_000;
const MAX_LIST_BYTES = 16 * MEBIBYTE;

export interface McpOptions extends CommonOptions, ServerOptions {
  tool?: string[];
  accept?: boolean;
}

export async function fromMcp(name: string, command: string[], options: McpOptions): Promise<void> {
  const { endpoint, address, settings, advice } = locateServer(name, command, options);
  const outbound = new Outbound(process.env);
  const listing = async () => {
    const oauth = await oauthOf(name, options, outbound);
    return { oauth, tools: await toolsOf(name, endpoint, outbound, oauth) };
  };
  const { oauth, tools } = await listing().finally(() => outbound.close());
  const connection = options.connection ?? oauth?.connection.name;
  if (address && connection) address.headers = { ...address.headers, ...TOKEN_HEADER };
  const unknown = {
    name: connection ?? '',
    hosts: options.url ? [new URL(options.url).host] : [],
    scopes: [],
  };

  // A description is read by models, so a changed one is never adopted unseen.
  const holdsChanges = !options.accept;
  await runImport(name, { ...options, holdsChanges, advice }, (common) => ({
    ...importMcp({ name, address, connection, tools, only: options.tool }, common),
    settings,
    connections: connection ? [oauth?.connection ?? unknown] : undefined,
  }));
}

/** Headers are credentials that all users share, unless a connection is asked for too. */
async function oauthOf(
  name: string,
  { url, header, connection }: McpOptions,
  outbound: Outbound,
): Promise<ServerOAuth | undefined> {
  if (url === undefined || (header && connection === undefined)) return undefined;
  return discoverOAuth(connection ?? name.replaceAll('.', '-'), url, outbound);
}

async function toolsOf(
  name: string,
  endpoint: Endpoint,
  outbound: Outbound,
  oauth?: ServerOAuth,
): Promise<McpSource['tools']> {
  const log: string[] = [];
  try {
    const server =
      'url' in endpoint
        ? { ...endpoint, fetch: outbound.fetch }
        : { spawn: () => spawnUnconfined(endpoint) };
    const connection = await connect(server, {
      maxMessageBytes: MAX_LIST_BYTES,
      onStartupLog: (text) => log.push(indent(text)),
    });
    const tools = await connection.tools(LIST_TIMEOUT_MS).finally(() => connection.close());
    return tools.map((tool) => ({ tool, pin: pinOf(tool) }));
  } catch (error) {
    if (oauth && 'url' in endpoint && isUnauthorized(error) && !hasToken(endpoint.headers)) {
      const Authorization = `Bearer ${await signInOnce(oauth, outbound)}`;
      return toolsOf(
        name,
        { ...endpoint, headers: { ...endpoint.headers, Authorization } },
        outbound,
      );
    }
    const cure =
      'url' in endpoint
        ? 'Check its address and credentials, and that it speaks Streamable HTTP.'
        : 'Check its command.';
    throw new CliError(
      [`${name} did not list its tools (${causesOf(error)}). ${cure}`, ...log].join('\n'),
    );
  }
}

function hasToken(headers: Record<string, string>): boolean {
  return new Headers(headers).has('authorization');
}
