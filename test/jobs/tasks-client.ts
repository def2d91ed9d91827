import { Client } from '@modelcontextprotocol/client';
import { type DetailedTask, TasksClientExtension } from '@modelcontextprotocol/client/ext/tasks';
import { CLIENT_INFO, type McpSetup, newTransportFor } from '../support/mcp-client.js';

type Setup = Omit<McpSetup, 'era' | 'person'> & { asks?: boolean };

/** The official client, with the tasks extension. With `asks`, it also declares elicitation. */
export async function connectWithTasks({ asks, ...setup }: Setup) {
  const extension = new TasksClientExtension();
  const client = new Client(CLIENT_INFO, {
    capabilities: asks ? { elicitation: {} } : {},
    versionNegotiation: { mode: { pin: '2026-07-28' } },
    extensions: [extension],
  });
  await client.connect(newTransportFor(setup));
  // The client checks a result against the tool's schema only once it has seen the list.
  await client.listTools();
  return {
    client,
    extension,
    /** Gives the id of the task that the call must be answered with. */
    async start(name: string, input: Record<string, unknown>) {
      const answer = await extension.callTool({ name, arguments: input });
      if (answer.kind !== 'task') throw new Error(`No task: ${JSON.stringify(answer.result)}`);
      return answer.task.taskId;
    },
    waitFor: (id: string, onUpdate?: (task: DetailedTask) => void | Promise<void>) =>
      extension.waitFor(id, { onUpdate, pollIntervalMs: 200 }),
    close: () => client.close(),
  };
}
