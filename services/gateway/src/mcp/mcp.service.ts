import { randomUUID } from 'node:crypto';
import { createMcpHandler, type ServerEventBus } from '@modelcontextprotocol/server';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Skillbus } from '#client';
import { NatsChannel } from '#client/delivery';
import { isJsonObject, type ParsedJson } from '#json';
import { findHeaderProblem, MIN_BROKER_PAYLOAD_BYTES, SkillbusError } from '#protocol';
import type { Broker, Lifecycle, Logger, Metrics } from '#service-kit';
import type { ToolMode } from '#tools';
import {
  Acknowledgements,
  type Answer,
  createSkillServer,
  type Delivery,
  onCatalogChange,
  parseMessage,
  plainCallIn,
  type Serving,
  SharedToolboxes,
} from '#tools/mcp';
import { deliveryOf, hasHungUp } from '../delivery.js';
import { PATIENCE_MS } from '../forwarder.js';
import { headersOf } from '../headers-of.js';
import { bearerIn, type McpKeys } from './mcp-keys.js';
import { sendPlainCall } from './send-plain-call.js';

const SESSION_HEADER = 'mcp-session-id';

export type McpRequest = FastifyRequest<{
  Querystring: Record<string, unknown>;
  Headers: { [SESSION_HEADER]?: string };
  Body: Buffer | undefined;
}>;

/** Serves each MCP request by itself, with the key that it brings, so any replica can take any. */
export class McpService {
  readonly acknowledgements = new Acknowledgements();
  private readonly toolboxes: SharedToolboxes;
  private readonly calls;

  constructor(
    broker: Broker,
    private readonly lifecycle: Lifecycle,
    private readonly logger: Logger,
    metrics: Metrics,
    private readonly keys: McpKeys,
  ) {
    const channel = new NatsChannel(broker.connection, broker.requester);
    this.toolboxes = new SharedToolboxes(
      (key) => new Skillbus(channel, key, PATIENCE_MS),
      (message) => logger.warn(message),
    );
    this.calls = metrics.counter({
      name: 'skillbus_gateway_mcp_calls_total',
      help: "MCP tool calls, by whether they were answered directly or by the SDK's slower handler.",
      labelNames: ['path'],
    });
  }

  async serve(request: McpRequest, response: FastifyReply): Promise<void> {
    const { mode, domain } = settingsOf(request.query);
    const { authorization, user, userToken, conversation, traceparent, waitMs } =
      headersOf(request);
    const jobWaitMs = jobWaitOf(waitMs);
    const credential = bearerIn(authorization);
    const key = await this.keys.keyFor(credential);
    const { client, toolbox } = this.toolboxes.for(key, mode, domain);
    const session = request.headers[SESSION_HEADER];
    const parsed = parseMessage(request.body ?? Buffer.alloc(0));
    const isCall = methodOf(parsed) === 'tools/call';
    const isPost = parsed.ok && request.method === 'POST';
    const plain = isPost ? plainCallIn(request.headers, parsed.value) : undefined;
    // A client signs in again only when it gets the status 401.
    const isSignIn = key !== credential;
    if (!isCall && session && parsed.ok)
      await this.acknowledgements.hear(client, session, parsed.value);
    // The call path checks a call's key. Much else the SDK would answer without asking the mesh.
    if (!isCall || (isSignIn && !plain)) await client.request('list', { names: [] });
    // Its retry may have run by now, so a write that nobody waits for must not start.
    if (await hasHungUp(response)) return;

    const onAnswer = (answer: Answer): void => this.acknowledge(client, answer, response);
    const { stopping } = this.lifecycle;
    const serving = {
      client,
      toolbox,
      user,
      userToken,
      conversation,
      traceparent,
      session,
      jobWaitMs,
      stopping,
      onAnswer,
    };
    if (isCall) this.calls.inc({ path: plain ? 'direct' : 'sdk' });
    if (plain) return sendPlainCall(serving, plain, response, { isSignIn });
    await response.send(await this.askSdk(serving, domain, parsed, response));
  }

  private async askSdk(
    serving: Serving,
    domain: string | undefined,
    parsed: ParsedJson,
    response: FastifyReply,
  ): Promise<Response> {
    const handler = createMcpHandler(
      ({ era }) =>
        createSkillServer(serving, {
          domain,
          announcesChanges: era === 'modern',
          onWarning: (message) => this.logger.warn(message),
        }),
      {
        bus: this.changesFor(serving.client, () => handler.close()),
        maxRequestBodySize: MIN_BROKER_PAYLOAD_BYTES,
      },
    );
    // Web streams are slow, so the SDK reads the body itself only to say what is wrong with it.
    const request = webRequestOf(response, { withBody: !parsed.ok });
    const answer = await handler.fetch(request, parsed.ok ? { parsedBody: parsed.value } : {});
    // Nothing is kept under this id. A 2025 client sends it back, so its cancellations can be placed.
    if (methodOf(parsed) === 'initialize') answer.headers.set(SESSION_HEADER, randomUUID());
    return answer;
  }

  private acknowledge(client: Skillbus, answer: Answer, response: FastifyReply): void {
    const delivery = deliveryOf(response);
    // A gateway that is stopping takes no requests, so it would not hear a client with a session cancel.
    const isDeaf = (): boolean => answer.hasSession && this.lifecycle.stopping.aborted;
    const state: Delivery['state'] = () => (isDeaf() ? 'failed' : delivery.state());
    this.acknowledgements.schedule(client, answer, { ...delivery, state });
  }

  /** A subscription hears only of its own key's skills, and ends with the key or the gateway. */
  private changesFor(client: Skillbus, end: () => Promise<void>): ServerEventBus {
    const { stopping } = this.lifecycle;
    return {
      publish: () => undefined,
      subscribe(listener) {
        const done = new AbortController();
        const stop = (): void => done.abort();
        stopping.addEventListener('abort', stop, { signal: done.signal });
        void onCatalogChange(client, stopping.aborted ? stopping : done.signal, () => {
          listener({ kind: 'tools_list_changed' });
          listener({ kind: 'resources_list_changed' });
        }).then(end, end);
        return stop;
      },
    };
  }
}

/** A misspelt setting must not offer more tools than were meant. */
function settingsOf({ mode = 'all', domain, ...others }: McpRequest['query']): {
  mode: ToolMode;
  domain?: string;
} {
  const isKnown = (mode === 'all' || mode === 'search') && Object.keys(others).length === 0;
  if (isKnown && (domain === undefined || typeof domain === 'string')) return { mode, domain };
  throw SkillbusError.of(
    'BAD_REQUEST',
    '/mcp takes only mode=all or mode=search, and one domain=<name>.',
  );
}

function jobWaitOf(waitMs: string | undefined): number | undefined {
  if (waitMs === undefined) return undefined;
  const problem = findHeaderProblem({ waitMs });
  if (problem) throw SkillbusError.of('BAD_REQUEST', problem);
  return Number(waitMs);
}

function methodOf(parsed: ParsedJson): unknown {
  return parsed.ok && isJsonObject(parsed.value) ? parsed.value.method : undefined;
}

function webRequestOf({ request, raw }: FastifyReply, { withBody = false }): Request {
  const { method, headers, host, url, body } = request as McpRequest;
  const ended = new AbortController();
  raw.once('close', () => ended.abort());
  return new Request(`http://${host}${url}`, {
    method,
    headers: Object.entries(headers).map(([name, value]) => [name, String(value)]),
    body: withBody && method === 'POST' ? body : undefined,
    signal: ended.signal,
  });
}
