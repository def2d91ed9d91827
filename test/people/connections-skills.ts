import { randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import type { Files } from '../support/index.js';
import { skill } from '../support/skill.js';

export const BEARER = { Authorization: 'Bearer ${connection.token}' };

const PYTHON = (url: string) => `import json, time, urllib.request

def whose(ctx):
    headers = {"Authorization": f"Bearer {ctx.connection.token}"}
    request = urllib.request.Request("${url}/api/me", headers=headers)
    return json.load(urllib.request.urlopen(request))["account"]

def execute(input, ctx):
    first = ctx.connection.token
    print(first)
    while input.get("outlast") and ctx.connection.token == first:
        time.sleep(0.02)
    return {"account": whose(ctx), "token": ctx.connection.token}
`;

/** With `outlast`, it waits until its token has been replaced. */
const JAVASCRIPT = (url: string) => `async ({ outlast }, ctx) => {
  const first = ctx.connection.token;
  ctx.log(first);
  setImmediate(() => process.stdout.write(first + '\\n'));
  while (outlast && ctx.connection.token === first) await sleep(20);
  const headers = { Authorization: 'Bearer ' + ctx.connection.token };
  const response = await fetch('${url}/api/me', { headers });
  if (!response.ok) throw new Error('Refused ' + ctx.connection.token);
  return { account: (await response.json()).account, token: ctx.connection.token };
}`;

/** Skills of each kind, which answer with the account that the upstream at `url` saw. */
export function skillsAt(url: string): Files {
  const connection = 'calendar';
  const patient = { connection, timeout_ms: 30_000 };
  const http = (path: string, method = 'GET') => ({ method, url: url + path, headers: BEARER });
  const code = { ...patient, network: [new URL(url).host] };
  const python = (name: string, keys: object) => ({
    ...skill(name, { ...code, ...keys }),
    [`${name}/v1.0.0/run.py`]: PYTHON(url),
  });
  return {
    ...skill('by_http', { ...patient, http: http('/api/me') }),
    ...skill('by_js', code, JAVASCRIPT(url)),
    ...python('by_python', {}),
    ...skill('by_mcp', { ...patient, mcp: { url: `${url}/api/mcp`, headers: BEARER, tool: 'me' } }),
    ...skill('js_job', { ...code, mode: 'job' }, JAVASCRIPT(url)),
    ...python('python_job', { mode: 'job' }),
    ...skill('cached', {
      connection,
      cache: { ttl: '1h', scope: 'shared' },
      http: http('/api/me'),
    }),
    ...skill('add_event', { ...patient, effect: 'write', http: http('/api/events', 'POST') }),
    ...skill('note', { effect: 'write' }, '() => "noted"'),
    ...skill('note_and_add', {
      effect: 'write',
      requires_user: true,
      timeout_ms: 30_000,
      steps: [{ skill: 'note' }, { skill: 'add_event' }],
    }),
    ...skill(
      'via_handler',
      { dependencies: ['by_http'], timeout_ms: 30_000 },
      '(_, ctx) => ctx.invoke("by_http")',
    ),
    ...skill('reaches_more', { ...code, network: [...code.network, 'localhost'] }, JAVASCRIPT(url)),
  };
}

/** An MCP server with sessions. Its tool `me` says whose the session is, and which one it is. */
export function accountServer() {
  const sessions = new Map<string, StreamableHTTPServerTransport>();

  async function open(account: string): Promise<StreamableHTTPServerTransport> {
    const transport: StreamableHTTPServerTransport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => void sessions.set(id, transport),
    });
    const server = new McpServer({ name: 'calendar', version: '1.0.0' });
    server.registerTool('me', { annotations: { readOnlyHint: true } }, ({ sessionId = '' }) => ({
      content: [account, sessionId].map((text) => ({ type: 'text', text })),
    }));
    await server.connect(transport);
    return transport;
  }

  return async (account: string, request: IncomingMessage, response: ServerResponse) => {
    const transport = sessions.get(String(request.headers['mcp-session-id']));
    await (transport ?? (await open(account))).handleRequest(request, response);
  };
}
