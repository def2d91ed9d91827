import { createRequire } from 'node:module';
import {
  type CallToolRequestParams,
  McpServer,
  type ServerContext,
} from '@modelcontextprotocol/server';
import { SkillsExtension } from '@modelcontextprotocol/server/ext/skills';
import { serveAttachments } from './attachment-resources.js';
import { callTool } from './call-tool.js';
import { InstructionSkills } from './instruction-skills.js';
import type { Serving } from './serving.js';
import { JobTasks } from './tasks.js';
import { declaredCapabilities, type ToolRequest } from './tool-request.js';
import { mcpToolOf } from './tool.js';

export interface SkillServerOptions {
  domain?: string;
  /** Whether the transport can tell the client that the skills have changed. */
  announcesChanges: boolean;
  onWarning: (message: string) => void;
}

const { version } = createRequire(import.meta.url)('skillbus/package.json') as { version: string };

export const SERVER_INFO = { name: 'skillbus', version };

/** An MCP server that is only another client of the mesh, with the caller's own key. */
export function createSkillServer(
  serving: Serving,
  { domain, announcesChanges, onWarning }: SkillServerOptions,
): McpServer {
  const { client, toolbox } = serving;
  const skills = new SkillsExtension({
    source: new InstructionSkills(client, domain),
    onWarning: ({ path, message }) => onWarning(`${path}: ${message}`),
  });
  const mcp = new McpServer(SERVER_INFO, {
    instructions: toolbox.instructions,
    capabilities: { resources: { listChanged: announcesChanges } },
    extensions: [skills, new JobTasks(serving)],
  });
  serveAttachments(mcp, serving);

  // Registered tools would be listed ahead of each call, and checked by the SDK in place of the mesh.
  const { server } = mcp;
  server.registerCapabilities({ tools: { listChanged: announcesChanges } });
  server.setRequestHandler('tools/list', async () => ({
    tools: (await toolbox.sources()).map(mcpToolOf),
  }));
  server.setRequestHandler('tools/call', ({ params }, context) =>
    callTool(serving, toolRequestOf(mcp, params, context)),
  );
  return mcp;
}

function toolRequestOf(
  { server }: McpServer,
  params: CallToolRequestParams,
  context: ServerContext,
): ToolRequest {
  const { mcpReq } = context;
  return {
    id: mcpReq.id,
    params,
    // eslint-disable-next-line @typescript-eslint/no-deprecated -- A 2025 request has no envelope.
    capabilities: declaredCapabilities(context) ?? server.getClientCapabilities(),
    requestState: mcpReq.requestState<string>(),
    inputResponses: mcpReq.inputResponses,
    signal: mcpReq.signal,
    notify: (notification) => void mcpReq.notify(notification).catch(() => undefined),
    project: (result, schema) => server.projectCallToolResult(result, schema),
  };
}
