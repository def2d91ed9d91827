import type {
  CallToolRequestParams,
  ClientCapabilities,
  McpServer,
  ProgressNotification,
  RequestId,
  ServerContext,
} from '@modelcontextprotocol/server';

/** A `tools/call` that has passed the protocol's checks, whichever way it came. */
export interface ToolRequest {
  id: RequestId;
  params: CallToolRequestParams;
  /** Unknown for a 2025 client over HTTP: it said them once, to whichever gateway it met first. */
  capabilities?: ClientCapabilities;
  /** Both are set when the client calls again with the user's answer to a question. */
  requestState?: string;
  inputResponses?: ServerContext['mcpReq']['inputResponses'];
  signal: AbortSignal;
  notify: (notification: ProgressNotification) => void;
  /** Puts a result's structured content in the form of the client's revision. */
  project: McpServer['server']['projectCallToolResult'];
}
