import { randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';

/** An MCP server of the 2025 revisions, with sessions and answers in event streams. */
export function sessionServer() {
  const sessions = new Map<string, StreamableHTTPServerTransport>();
  let count = 0;

  async function open(): Promise<StreamableHTTPServerTransport> {
    const transport: StreamableHTTPServerTransport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => void sessions.set(id, transport),
    });
    const server = new McpServer({ name: 'old', version: '1.0.0' });
    server.registerTool('count', {}, () => ({
      content: [{ type: 'text', text: String(++count) }],
    }));
    server.registerTool('hang_up', {}, ({ requestId }) => {
      transport.closeSSEStream(requestId);
      return new Promise<never>(() => undefined);
    });
    await server.connect(transport);
    return transport;
  }

  return {
    forgetSessions: () => sessions.clear(),
    async handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
      const id = request.headers['mcp-session-id'];
      const transport = typeof id === 'string' ? sessions.get(id) : await open();
      if (transport) await transport.handleRequest(request, response);
      else response.writeHead(404).end();
    },
  };
}
