import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { Client as OldClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport as OldStdio } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport as OldHttp } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { type ErrorBody, headersForFetch, type Meta } from '#protocol';
import { CLI } from './paths.js';
import type { ServiceProcess } from './service-process.js';

export interface McpSetup {
  era: 'old' | 'new';
  over: 'http' | 'stdio';
  key: string;
  user?: string;
  /** Over HTTP, it is asked for each request, as a load balancer would choose a gateway. */
  url: () => string;
  /** Over HTTP: how long a call waits for a job. */
  waitMs?: number;
  /** Called when a request finds no gateway. */
  onUnreachable?: (url: string) => void;
  /** Gives the boxes that the person ticks. Without it, the client has no elicitation. */
  person?: (question: string) => Record<string, boolean>;
}

export interface McpCallOptions {
  timeout?: number;
  signal?: AbortSignal;
  onprogress?: (update: { progress: number; total?: number; message?: string }) => void;
  resetTimeoutOnProgress?: boolean;
}

export interface McpResult {
  text: string;
  meta: Meta;
  error?: ErrorBody;
}

export interface McpCaller {
  call(name: string, input: Record<string, unknown>, options?: McpCallOptions): Promise<McpResult>;
  close(): Promise<void>;
}

export const MCP_CLIENTS = [
  { era: 'new', over: 'http' },
  { era: 'old', over: 'http' },
  { era: 'new', over: 'stdio' },
  { era: 'old', over: 'stdio' },
] as const;

export const CLIENT_INFO = { name: 'test', version: '1.0.0' };

/** The official client of either protocol era, connected to the mesh. */
export async function connectMcp(setup: McpSetup): Promise<McpCaller> {
  const { era, over, person } = setup;
  const capabilities = person ? { elicitation: {} } : {};
  const ask = ({ params }: { params: { message: string } }) => ({
    action: 'accept' as const,
    content: person?.(params.message),
  });

  if (era === 'old') {
    const client = new OldClient(CLIENT_INFO, { capabilities });
    if (person) client.setRequestHandler(ElicitRequestSchema, ask);
    const { address, http, stdio } = transportOptionsOf(setup);
    await client.connect(over === 'http' ? new OldHttp(address(), http) : new OldStdio(stdio));
    return {
      call: async (name, input, options) =>
        readResult(await client.callTool({ name, arguments: input }, undefined, options)),
      close: () => client.close(),
    };
  }
  const versionNegotiation = { mode: { pin: '2026-07-28' } };
  const client = new Client(CLIENT_INFO, { capabilities, versionNegotiation });
  if (person) client.setRequestHandler('elicitation/create', ask);
  await client.connect(newTransportFor(setup));
  return {
    call: async (name, input, options) =>
      readResult(await client.callTool({ name, arguments: input }, options)),
    close: () => client.close(),
  };
}

export function newTransportFor(setup: Omit<McpSetup, 'era'>) {
  const { address, http, stdio } = transportOptionsOf(setup);
  return setup.over === 'http'
    ? new StreamableHTTPClientTransport(address(), http)
    : new StdioClientTransport(stdio);
}

function transportOptionsOf({ key, user, url, waitMs, onUnreachable }: Omit<McpSetup, 'era'>) {
  const address = () => new URL('/mcp', url());
  const http = {
    requestInit: {
      headers: headersForFetch({
        authorization: `Bearer ${key}`,
        user,
        waitMs: waitMs?.toString(),
      }),
    },
    fetch(_address: unknown, request?: RequestInit) {
      const chosen = url();
      return fetch(`${chosen}/mcp`, request).catch((error: unknown) => {
        onUnreachable?.(chosen);
        throw error;
      });
    },
  };
  const stdio = {
    command: process.execPath,
    args: [CLI, 'mcp', ...(user === undefined ? [] : ['--user', user])],
    env: { SKILLBUS_URL: url(), SKILLBUS_KEY: key },
  };
  return { address, http, stdio };
}

/** How many tool calls a gateway has answered without the SDK's handler. */
export async function directCallsAt(gateway: ServiceProcess): Promise<number> {
  const sample = /^skillbus_gateway_mcp_calls_total\{path="direct"\} (\d+)/m;
  return Number(sample.exec(await gateway.metrics())?.[1] ?? 0);
}

export function readResult({
  content,
  _meta,
}: {
  content?: unknown;
  _meta?: Record<string, unknown>;
}): McpResult {
  const [{ text }] = content as [{ text: string }];
  const error = _meta?.['skillbus/error'] as ErrorBody | undefined;
  return { text, meta: _meta?.['skillbus/meta'] as Meta, error };
}
