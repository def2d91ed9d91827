import { Injectable } from '@nestjs/common';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import type { Counter } from 'prom-client';
import { localFailure } from '#client/delivery';
import { CONSOLE_PATH, MCP_PATH, SkillbusError, unwrap } from '#protocol';
import { type Declaration, isControlOperation, OPERATIONS } from '#protocol/operations';
import { Metrics } from '#service-kit';
import { AddressCounts } from './address-counts.js';
import { isProxied } from './delivery.js';
import { Forwarder } from './forwarder.js';
import { GatewayConfig } from './gateway.config.js';
import { bearerIn, McpKeys } from './mcp/mcp-keys.js';
import { operationNameIn } from './operations.controller.js';
import { sendReply } from './send-reply.js';
import { sessionKeyOf } from './sign-in/session.js';

/** These ask nothing of the mesh. */
const FREE_ROUTES = new Set(['/healthz', '/readyz', '/metrics', `${CONSOLE_PATH}*`]);
const ROUTES_WITH_KEY = new Set([MCP_PATH, '/auth/session', '/auth/out']);

/**
 * Limits what one address can ask without a valid key: to sign in, or to be refused. A valid key is
 * never refused, since it may share its address with whoever floods.
 */
@Injectable()
export class KeylessLimit {
  private readonly counts: AddressCounts;
  private readonly refused: Counter;

  constructor(
    private readonly config: GatewayConfig,
    private readonly forwarder: Forwarder,
    private readonly keys: McpKeys,
    metrics: Metrics,
  ) {
    this.counts = new AddressCounts(config.keylessPerMinute);
    this.refused = metrics.counter({
      name: 'skillbus_gateway_keyless_refused_total',
      help: 'Requests without a valid key that were over the limit of their address.',
    });
  }

  applyTo(server: FastifyInstance): void {
    server.addHook('onRequest', (request, response, done) => {
      const need = needOf(request);
      const waitMs = need !== 'free' && this.counts.isAnyFull ? this.counts.waitMs(request.ip) : 0;
      if (waitMs === 0) {
        if (need === 'keyless') this.counts.add(request.ip);
        done();
      } else if (need === 'keyless') this.refuse(response, waitMs);
      else
        void this.isStranger(request).then((is) => (is ? this.refuse(response, waitMs) : done()));
    });
    server.addHook('onSend', (request, response, payload, done) => {
      if (response.statusCode === 401 && needOf(request) === 'key') this.counts.add(request.ip);
      done(null, payload);
    });
  }

  /** Finds that out in a way which leaves no record, so that a flood does not reach the audit trail. */
  private async isStranger(request: FastifyRequest): Promise<boolean> {
    const { authorization } = request.headers;
    const credential = authorization ? bearerIn(authorization) : (sessionKeyOf(request) ?? '');
    try {
      const key = await this.keys.keyFor(credential, { unrecorded: true });
      unwrap(await this.forwarder.ask('whoami', {}, `Bearer ${key}`));
      return false;
    } catch (error) {
      return error instanceof SkillbusError && error.code === 'UNAUTHENTICATED';
    }
  }

  private refuse(response: FastifyReply, retry_after_ms: number): void {
    this.refused.inc();
    const isShared = isProxied(response.request.headers) && this.config.trustedProxies.length === 0;
    const cure = isShared
      ? ' An operator can tell the clients of a proxy apart with SKILLBUS_TRUSTED_PROXIES.'
      : '';
    const message = `Too many requests without a valid key came from this address. Try again later.${cure}`;
    const failure = localFailure('RATE_LIMITED', message);
    sendReply(response, { ...failure, error: { ...failure.error, retry_after_ms } });
  }
}

function needOf({ routeOptions, params }: FastifyRequest): 'free' | 'key' | 'keyless' {
  const { url = '' } = routeOptions;
  if (!url.startsWith('/v1/')) {
    if (ROUTES_WITH_KEY.has(url)) return 'key';
    return FREE_ROUTES.has(url) ? 'free' : 'keyless';
  }
  const name = operationNameIn(params as { '*'?: string });
  const operation: Declaration | undefined = isControlOperation(name)
    ? OPERATIONS[name]
    : undefined;
  return operation?.keyless ? 'keyless' : 'key';
}
