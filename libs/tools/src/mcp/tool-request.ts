import {
  type CallToolRequestParams,
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  type McpServer,
  type ProgressNotification,
  type RequestId,
  type ServerContext,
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

/** Undefined for a 2025 request, which has no envelope. */
export function declaredCapabilities({ mcpReq }: ServerContext): ClientCapabilities | undefined {
  const envelope: Partial<Record<string, unknown>> = mcpReq.envelope ?? {};
  return envelope[CLIENT_CAPABILITIES_META_KEY] as ClientCapabilities | undefined;
}
