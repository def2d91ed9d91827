import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { CallToolRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { mcpClient } from '../clients/mcp.js';
import { listen } from '../listen.js';
import { type Call, handler, type Input, type Output, READ } from '../workload.js';
import type { Peer } from './peer.js';

const INFO = { name: 'bench', version: '1.0.0' };

/** A proxy that checks nothing, in the SDK's quickest form: one lasting session, and plain JSON. */
export const peer: Peer = {
  executor: () => serve((input) => Promise.resolve(handler(input))),
  router: async (url) => serve(await sdkClient(url)),
  client: (url) => mcpClient({ url, tool: READ }),
};

async function sdkClient(url: string): Promise<Call> {
  const client = new Client(INFO);
  await client.connect(new StreamableHTTPClientTransport(new URL(url)));
  return async (input) => {
    const result = await client.callTool({ name: READ, arguments: { ...input } });
    return result.structuredContent as Output;
  };
}

async function serve(call: Call): Promise<string> {
  const { server } = new McpServer(INFO, { capabilities: { tools: {} } });
  server.setRequestHandler(CallToolRequestSchema, async ({ params }) => {
    const output = await call(params.arguments as unknown as Input);
    const text = JSON.stringify(output);
    return { content: [{ type: 'text', text }], structuredContent: { ...output } };
  });
  const transport = new StreamableHTTPServerTransport({
    sessionIdGenerator: randomUUID,
    enableJsonResponse: true,
  });
  await server.connect(transport);

  const http = createServer((request, response) => void transport.handleRequest(request, response));
  // A connection that is closed just as it is used again would fail a call between rounds.
  http.keepAliveTimeout = 0;
  return `${await listen(http)}/mcp`;
}
