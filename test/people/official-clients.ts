import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import {
  Client,
  StreamableHTTPClientTransport,
  UnauthorizedError,
} from '@modelcontextprotocol/client';
import { UnauthorizedError as OldUnauthorized } from '@modelcontextprotocol/sdk/client/auth.js';
import { Client as OldClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport as OldHttp } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { ROOT } from '../support/index.js';
import { type McpCaller, readResult } from '../support/mcp-client.js';

const { PYTHON_TOOLS } = process.env;
const PYTHON = PYTHON_TOOLS ? join(PYTHON_TOOLS, 'bin', 'python') : 'python3';
const INFO = { name: 'test', version: '1.0.0' };

export interface Person {
  /** Opens the page in their browser, and allows what it asks for. */
  consent(url: string): Promise<void>;
  /** Their client has put a question to them itself, and they agree. */
  asked(question: string): void;
}

type Connect = (address: string, person: Person) => Promise<McpCaller>;

/** Each is given only the address, and signs its person in as it would on their machine. */
export const OFFICIAL_CLIENTS = {
  async 'TypeScript v1'(address, person) {
    const host = await AuthHost.start('TypeScript v1', person);
    const transport = () => new OldHttp(new URL(address), { authProvider: host });
    const [client, first] = [new OldClient(INFO), transport()];
    await client.connect(first).catch(async (error: unknown) => {
      if (!(error instanceof OldUnauthorized)) throw error;
      await first.finishAuth((await host.answer).get('code')!);
      await client.connect(transport());
    });
    return {
      call: async (name, input) => readResult(await client.callTool({ name, arguments: input })),
      close: () => client.close(),
    };
  },

  async 'TypeScript v2'(address, person) {
    const host = await AuthHost.start('TypeScript v2', person);
    const transport = () =>
      new StreamableHTTPClientTransport(new URL(address), { authProvider: host });
    const versionNegotiation = { mode: { pin: '2026-07-28' } };
    const client = new Client(INFO, { capabilities: { elicitation: {} }, versionNegotiation });
    client.setRequestHandler('elicitation/create', ({ params }) => {
      person.asked(params.message);
      return { action: 'accept', content: { ok: true } };
    });
    const first = transport();
    await client.connect(first).catch(async (error: unknown) => {
      if (!(error instanceof UnauthorizedError)) throw error;
      await first.finishAuth(await host.answer);
      await client.connect(transport());
    });
    return {
      call: async (name, input) => readResult(await client.callTool({ name, arguments: input })),
      close: () => client.close(),
    };
  },

  Python(address, person) {
    const script = join(ROOT, 'test/people/official_client.py');
    const child = spawn(PYTHON, [script, address], { stdio: ['pipe', 'pipe', 'inherit'] });
    const exited = once(child, 'exit');
    const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
    return Promise.resolve({
      async call(name, input) {
        child.stdin.write(`${JSON.stringify({ name, arguments: input })}\n`);
        for (let line = await lines.next(); !line.done; line = await lines.next()) {
          const { open, result } = JSON.parse(line.value) as { open?: string; result: object };
          if (!open) return readResult(result);
          await person.consent(open);
        }
        throw new Error('The Python client has ended.');
      },
      async close() {
        child.kill();
        await exited;
      },
    });
  },
} satisfies Record<string, Connect>;

/** What both TypeScript clients need of their host: a place to keep things, and a browser. */
class AuthHost {
  private readonly kept = new Map<string, unknown>();

  private constructor(
    private readonly name: string,
    readonly redirectUrl: string,
    /** The query with which the browser comes back. */
    readonly answer: Promise<URLSearchParams>,
    private readonly person: Person,
  ) {}

  static async start(name: string, person: Person): Promise<AuthHost> {
    const server = createServer().listen(0, '127.0.0.1').unref();
    await once(server, 'listening');
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/callback`;
    const answer = new Promise<URLSearchParams>((resolve) => {
      server.once('request', (request, response) => {
        response.setHeader('connection', 'close').end('Signed in.');
        server.close();
        resolve(new URL(request.url!, url).searchParams);
      });
    });
    return new AuthHost(name, url, answer, person);
  }

  get clientMetadata() {
    return { client_name: this.name, redirect_uris: [this.redirectUrl] };
  }

  redirectToAuthorization = (url: URL) => this.person.consent(url.href);
  clientInformation = () => this.kept.get('client') as never;
  saveClientInformation = (client: unknown) => void this.kept.set('client', client);
  tokens = () => this.kept.get('tokens') as never;
  saveTokens = (tokens: unknown) => void this.kept.set('tokens', tokens);
  codeVerifier = () => this.kept.get('verifier') as string;
  saveCodeVerifier = (verifier: string) => void this.kept.set('verifier', verifier);
  discoveryState = () => this.kept.get('discovery') as never;
  saveDiscoveryState = (state: unknown) => void this.kept.set('discovery', state);
}
