import {
  type CallToolResult,
  Client,
  CLIENT_CAPABILITIES_META_KEY,
  type FetchLike,
  ProtocolError,
  type Tool,
  type Transport,
} from '@modelcontextprotocol/client';
import { TasksClientExtension } from '@modelcontextprotocol/client/ext/tasks';
import type { JsonObject } from '#json';
import { HttpTransport } from './http-transport.js';
import { ProgramTransport, type Spawn } from './program-transport.js';
import type { Address } from './servers.js';
import {
  coreTasks,
  extensionTasks,
  type StartOptions,
  type Tasks,
  type TaskStart,
} from './tasks.js';

export type { CallToolResult as ToolResult, FetchLike as Fetch, Tool };

/** Long enough for `npx` to fetch a server. */
const START_TIMEOUT_MS = 60_000;
/** A call ends by its signal. This is the longest that a timer can wait. */
const NO_TIMEOUT_MS = 2 ** 31 - 1;

/** Whoever connects decides how an address is reached, and how a program is started. */
export type Server = (Address & { fetch: FetchLike }) | { spawn: Spawn };

export interface ConnectOptions {
  /** Ends the attempt to connect. */
  signal?: AbortSignal;
  /** A larger answer fails its own call, and no other. */
  maxMessageBytes: number;
  onToolsChanged?: () => void;
  onClose?: () => void;
  /** What a program wrote to stderr as it started. Later lines could hold callers' input. */
  onStartupLog?: (text: string) => void;
}

export interface Connection {
  tools(timeoutMs: number): Promise<Tool[]>;
  call(tool: Tool, input: JsonObject, signal: AbortSignal): Promise<CallToolResult>;
  /** Like `call`, but the server may answer with a task. */
  start(
    tool: Tool,
    input: JsonObject,
    options: Omit<StartOptions, 'toolDefinition'>,
  ): Promise<TaskStart>;
  tasks: Omit<Tasks, 'start'>;
  /** The server keeps nothing for this connection, so another one can ask about the same task. */
  isStateless: boolean;
  close(): Promise<void>;
}

interface Opened {
  client: Client;
  extension: TasksClientExtension;
}

/** Speaks whichever revision of MCP the server does, and offers it no sampling, roots or elicitation. */
export async function connect(server: Server, options: ConnectOptions): Promise<Connection> {
  let opened: Opened;
  let isStateless = false;
  if ('url' in server) {
    const transport = new HttpTransport(server, server.fetch, options.maxMessageBytes);
    opened = await open(transport, 'auto', options);
    isStateless = transport.sessionId === undefined;
  } else {
    // Some older servers exit when asked for their revisions, whereas a newer one refuses politely.
    opened = await start(server.spawn, 'legacy', options).catch((error: unknown) => {
      if (error instanceof ProtocolError) return start(server.spawn, 'auto', options);
      throw error;
    });
  }
  const { client, extension } = opened;
  client.onclose = options.onClose;
  client.setNotificationHandler('notifications/tools/list_changed', () =>
    options.onToolsChanged?.(),
  );

  const isModern = client.getProtocolEra() === 'modern';
  const tasks = isModern ? extensionTasks(extension) : coreTasks(client);
  // An ordinary call does not offer the extension, so that it is answered at once.
  const withoutTasks = isModern && { _meta: { [CLIENT_CAPABILITIES_META_KEY]: {} } };

  return {
    tools: async (timeout) =>
      (await client.listTools(undefined, { timeout, cacheMode: 'bypass' })).tools,
    call: (tool, input, signal) =>
      client.callTool(
        { name: tool.name, arguments: input, ...withoutTasks },
        { signal, ...optionsFor(tool) },
      ),
    start: (tool, input, options) =>
      tasks.start({ name: tool.name, arguments: input }, { ...options, ...optionsFor(tool) }),
    tasks,
    isStateless,
    close: () => client.close(),
  };
}

function optionsFor(tool: Tool): { timeout: number; toolDefinition: Tool } {
  // The router checks the output, with a validator that no schema can stall.
  return { timeout: NO_TIMEOUT_MS, toolDefinition: { ...tool, outputSchema: undefined } };
}

async function start(
  spawn: Spawn,
  mode: 'legacy' | 'auto',
  options: ConnectOptions,
): Promise<Opened> {
  const transport = new ProgramTransport(spawn, options.maxMessageBytes);
  try {
    return await open(transport, mode, options);
  } finally {
    if (transport.startupLog) options.onStartupLog?.(transport.startupLog);
  }
}

async function open(
  transport: Transport,
  mode: 'legacy' | 'auto',
  { signal }: ConnectOptions,
): Promise<Opened> {
  signal?.throwIfAborted();
  const extension = new TasksClientExtension();
  const client = new Client(
    { name: 'skillbus', version: '1' },
    { versionNegotiation: { mode }, extensions: [extension] },
  );
  try {
    await client.connect(transport, { signal, timeout: START_TIMEOUT_MS });
    return { client, extension };
  } catch (error) {
    await transport.close();
    throw error;
  }
}
