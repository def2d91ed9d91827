import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler, fromJsonSchema, McpServer } from '@modelcontextprotocol/server';
import {
  declaresTasksExtension,
  InMemoryTaskStore,
  type TaskHandle,
  TasksExtension,
} from '@modelcontextprotocol/server/ext/tasks';

const inputSchema = fromJsonSchema<{ id: string }>({
  type: 'object',
  properties: { id: { type: 'string' } },
});

export function textResult(text: string) {
  return { content: [{ type: 'text' as const, text }] };
}

/**
 * A stateless MCP server. `render` makes a task, which the test ends. `crawl` is a long call that
 * reports progress and ends only when it is cancelled.
 */
export async function startTaskServer() {
  const store = new InMemoryTaskStore();
  const tasks: { id: string; handle: TaskHandle }[] = [];
  const cancelledCalls: string[] = [];

  const handle = toNodeHandler(
    createMcpHandler(() => {
      const extension = new TasksExtension(store, {
        defaultTtlMs: null,
        defaultPollIntervalMs: 100,
      });
      const server = new McpServer({ name: 'studio', version: '1' }, { extensions: [extension] });
      server.registerTool('render', { inputSchema }, async ({ id }, ctx) => {
        if (!declaresTasksExtension(ctx)) return textResult('at once');
        const task = await extension.create(ctx);
        tasks.push({ id, handle: store.handle(task.taskId) });
        return task;
      });
      server.registerTool('crawl', { inputSchema }, async ({ id }, { mcpReq }) => {
        const progressToken = mcpReq._meta!.progressToken!;
        const params = { progressToken, progress: 1, total: 4, message: 'First page' };
        await mcpReq.notify({ method: 'notifications/progress', params });
        await once(mcpReq.signal, 'abort');
        cancelledCalls.push(id);
        return textResult('cancelled');
      });
      return server;
    }),
  );
  const http = createServer((request, response) => void handle(request, response));
  await once(http.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${(http.address() as AddressInfo).port}/mcp`,
    cancelledCalls,
    tasksFor: (id: string) => tasks.filter((task) => task.id === id).map(({ handle }) => handle),
    dropConnections: () => http.closeAllConnections(),
    close() {
      http.close().closeAllConnections();
      store.close();
    },
  };
}
