import type { IncomingHttpHeaders } from 'node:http';
import {
  type CallToolRequestParams,
  classifyInboundRequest,
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  isJsonContentType,
  isJSONRPCRequest,
  type JSONRPCRequest,
  type JSONRPCResponse,
  McpServer,
  ProtocolError,
  ProtocolErrorCode,
  type Result,
  SERVER_INFO_META_KEY,
  specTypeSchemas,
  SUPPORTED_PROTOCOL_VERSIONS,
} from '@modelcontextprotocol/server';
import type { ErrorBody } from '#protocol';
import { callTool } from './call-tool.js';
import { SERVER_INFO } from './server.js';
import type { Serving } from './serving.js';
import type { ToolRequest } from './tool-request.js';
import { META } from './tool-result.js';

/** A `tools/call` over HTTP that the SDK would pass to our handler as it is. */
export interface PlainCall extends Pick<ToolRequest, 'id' | 'params' | 'capabilities'> {
  era: 'legacy' | 'modern';
}

const MODERN_REVISION = '2026-07-28';
const PLAIN_PARAMS = new Set(['name', 'arguments', '_meta']);
const RESERVED_META_PREFIX = 'io.modelcontextprotocol/';

/** Until it is connected, a server gives results the form of 2025. */
const { server: legacyServer } = new McpServer(SERVER_INFO);

const PROJECTIONS: Record<PlainCall['era'], ToolRequest['project']> = {
  legacy: (result, schema) => legacyServer.projectCallToolResult(result, schema),
  modern: (result) => result,
};

/**
 * The SDK's handler needs a server, a web Request and a Response for each call, which cost more
 * than the call itself. This finds the calls that can do without. It refuses nothing: whatever is
 * wrong or unusual is left for the SDK to answer.
 */
export function plainCallIn(headers: IncomingHttpHeaders, message: unknown): PlainCall | undefined {
  if (!isJsonContentType(headers['content-type']) || !isJSONRPCRequest(message)) return undefined;
  const isPlain =
    message.method === 'tools/call' &&
    Object.keys(message.params ?? {}).every((name) => PLAIN_PARAMS.has(name));
  if (!isPlain) return undefined;
  const checked = specTypeSchemas.CallToolRequestParams['~standard'].validate(message.params);
  if (checked.issues) return undefined;

  const [id, params] = [message.id, checked.value];
  if (isLegacyCall(headers, params)) return { era: 'legacy', id, params };
  if (!isModernCall(headers, message, params)) return undefined;
  const capabilities = params._meta?.[CLIENT_CAPABILITIES_META_KEY] as ClientCapabilities;
  return { era: 'modern', id, params, capabilities };
}

/** The JSON-RPC response that the SDK would give. */
export async function answerPlainCall(
  serving: Serving,
  { era, id, params, capabilities }: PlainCall,
  { signal, notify }: Pick<ToolRequest, 'signal' | 'notify'>,
): Promise<JSONRPCResponse> {
  try {
    const project = PROJECTIONS[era];
    const result = await callTool(serving, { id, params, capabilities, signal, notify, project });
    return { jsonrpc: '2.0', id, result: era === 'modern' ? asModern(result) : result };
  } catch (error) {
    const { code, message, data } =
      error instanceof ProtocolError
        ? error
        : new ProtocolError(ProtocolErrorCode.InternalError, (error as Error).message);
    return { jsonrpc: '2.0', id, error: { code, message, data } };
  }
}

export function meshErrorIn(answer: JSONRPCResponse): ErrorBody | undefined {
  return 'result' in answer
    ? (answer.result._meta?.[META.error] as ErrorBody | undefined)
    : undefined;
}

function isLegacyCall(headers: IncomingHttpHeaders, { _meta }: CallToolRequestParams): boolean {
  const { accept = '', 'mcp-protocol-version': revision } = headers;
  return (
    (revision === undefined || SUPPORTED_PROTOCOL_VERSIONS.includes(String(revision))) &&
    accept.includes('application/json') &&
    accept.includes('text/event-stream') &&
    !Object.keys(_meta ?? {}).some((key) => key.startsWith(RESERVED_META_PREFIX))
  );
}

function isModernCall(
  headers: IncomingHttpHeaders,
  body: JSONRPCRequest,
  { name }: CallToolRequestParams,
): boolean {
  const doHeadersAgree =
    headers['mcp-protocol-version'] === MODERN_REVISION &&
    headers['mcp-method'] === body.method &&
    headers['mcp-name'] === name &&
    // A header that starts so is in base64.
    !name.startsWith('=?');
  if (!doHeadersAgree) return false;
  const request = { httpMethod: 'POST', protocolVersionHeader: MODERN_REVISION, body };
  return classifyInboundRequest(request).kind === 'modern';
}

function asModern(result: Result): Result {
  const _meta = { ...result._meta, [SERVER_INFO_META_KEY]: SERVER_INFO };
  return { resultType: 'complete', ...result, _meta };
}
