import type { Call, Output } from '../workload.js';
import { type Answer, type Post, postTo, type RequestHeaders } from './http.js';

export interface McpTarget {
  url: string;
  tool: string;
  key?: string;
  /** Default: 2025-11-25. */
  revision?: keyof typeof OPENINGS;
}

/** What each call of a connection carries, besides the tool's name and arguments. */
interface Envelope {
  headers: RequestHeaders;
  _meta?: object;
}

interface ToolResult {
  isError?: boolean;
  content: [{ text: string }];
  structuredContent?: Output;
}

const CLIENT_INFO = { name: 'bench', version: '1.0.0' };
const OPENINGS = { '2025-11-25': openSession, '2026-07-28': withoutSession };

/** Sends the requests that the SDK's client would, for a small part of its CPU time. */
export async function mcpClient(target: McpTarget): Promise<Call> {
  const { url, tool, key, revision = '2025-11-25' } = target;
  const post = postTo(url, {
    accept: 'application/json, text/event-stream',
    'mcp-protocol-version': revision,
    ...(key && { authorization: `Bearer ${key}` }),
  });
  const { headers, _meta } = await OPENINGS[revision]({ post, tool, revision });
  let id = 0;
  return async (input) => {
    const params = { name: tool, arguments: input, _meta };
    const request = { jsonrpc: '2.0', id: ++id, method: 'tools/call', params };
    return outputIn(await post(request, headers));
  };
}

interface Opening {
  post: Post;
  tool: string;
  revision: string;
}

async function openSession({ post, revision }: Opening): Promise<Envelope> {
  const params = { protocolVersion: revision, capabilities: {}, clientInfo: CLIENT_INFO };
  const answer = await post({ jsonrpc: '2.0', id: 0, method: 'initialize', params });
  const session = answer.headers['mcp-session-id'];
  const headers: RequestHeaders = session ? { 'mcp-session-id': String(session) } : {};
  await post({ jsonrpc: '2.0', method: 'notifications/initialized' }, headers);
  return { headers };
}

function withoutSession({ tool, revision }: Opening): Envelope {
  return {
    headers: { 'mcp-method': 'tools/call', 'mcp-name': tool },
    _meta: {
      'io.modelcontextprotocol/protocolVersion': revision,
      'io.modelcontextprotocol/clientInfo': CLIENT_INFO,
      'io.modelcontextprotocol/clientCapabilities': {},
    },
  };
}

/** A server may answer with plain JSON, or with a stream that has it as its last event. */
function outputIn({ headers, text }: Answer): Output {
  const isStream = headers['content-type']?.startsWith('text/event-stream');
  const json = isStream ? text.slice(text.lastIndexOf('\ndata:') + '\ndata:'.length) : text;
  const { result } = JSON.parse(json) as { result?: ToolResult };
  if (!result || result.isError) throw new Error(`A tool call failed: ${json}`);
  return result.structuredContent ?? (JSON.parse(result.content[0].text) as Output);
}
