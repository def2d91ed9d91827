import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fromJsonSchema, McpServer } from '@modelcontextprotocol/server';

/** An MCP server whose `greet` is described by a file, and whose `crash` leaves a line and dies. */
export function tillServer(folder: string, die: () => void): McpServer {
  const server = new McpServer({ name: 'till', version: '1.0.0' });
  const inputSchema = fromJsonSchema({ type: 'object' });
  const say = (text: string) => ({ content: [{ type: 'text' as const, text }] });
  const description = readFileSync(join(folder, 'description'), 'utf8');
  const annotations = { readOnlyHint: true };

  server.registerTool('greet', { description, inputSchema, annotations }, () => say('Hello.'));
  server.registerTool('whoami', { inputSchema, annotations }, () =>
    say(JSON.stringify({ pid: process.pid, env: process.env })),
  );
  server.registerTool('crash', { inputSchema }, () => {
    appendFileSync(join(folder, 'crashes'), 'x');
    die();
    return new Promise<never>(() => undefined);
  });
  return server;
}
