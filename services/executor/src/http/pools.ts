import type { LookupFunction } from 'node:net';
import type { SecureContext } from 'node:tls';
import { LRUCache } from 'lru-cache';
import { type Dispatcher, EnvHttpProxyAgent, Pool } from 'undici';
import { destinationOf, dispatcherOptions, proxySettings, trustAlso } from '#service-kit';
import type { NetworkOverride } from '../egress/network-override.js';
import type { HostPolicy } from '../policy/host-policy.js';
import type { HttpConfig } from './config.js';

const MAX_POOLS = 256;

/**
 * A write that meets a socket just as the server closes it has an unknown outcome. Unless the
 * server announces its own limit, we therefore close idle sockets sooner than servers do.
 */
const IDLE_SOCKET_MS = 1000;

/**
 * Keep-alive connections, by origin. A busy connection never looks its host up again, so each pool
 * is replaced at a set age, and closes once its requests have finished.
 */
export class Pools {
  private readonly pools: LRUCache<string, Dispatcher>;
  private readonly secureContext?: SecureContext;

  constructor(
    private readonly config: HttpConfig,
    private readonly policy: HostPolicy,
    private readonly lookup?: LookupFunction,
    private readonly networkOverride?: NetworkOverride,
  ) {
    if (config.upstreamCaFile) this.secureContext = trustAlso(config.upstreamCaFile);
    this.pools = new LRUCache({
      max: MAX_POOLS,
      ttl: config.upstreamPoolMaxAgeMs,
      dispose: (pool) => void pool.close().catch(() => undefined),
    });
  }

  poolFor(origin: string, connectTimeoutMs: number): Dispatcher {
    const key = `${origin} ${connectTimeoutMs}`;
    let pool = this.pools.get(key);
    if (!pool) {
      pool = this.open(origin, connectTimeoutMs);
      this.pools.set(key, pool);
    }
    return pool;
  }

  close(): void {
    this.pools.clear();
  }

  /** An exchange keeps its own time. The timeouts here only free the sockets that it gave up on. */
  private open(origin: string, timeout: number): Dispatcher {
    if (this.networkOverride) return poolThrough(this.networkOverride, origin);
    const connect = { timeout, lookup: this.lookup, secureContext: this.secureContext };
    const lookup = this.policy.lookupFor(destinationOf(new URL(origin)), this.lookup);
    // Addresses go unchecked behind a proxy, so one is never taken from HTTP_PROXY unasked.
    const proxy = proxySettings(this.config);
    return new EnvHttpProxyAgent({
      ...dispatcherOptions(proxy, { ...connect, lookup }, connect),
      clientFactory: (proxyUrl, options) =>
        new Pool(proxyUrl, { ...options, headersTimeout: timeout }),
      keepAliveTimeout: IDLE_SOCKET_MS,
      // An MCP server may be silent for longer than undici's five minutes. Each call has a signal.
      headersTimeout: 0,
      bodyTimeout: 0,
    });
  }
}

function poolThrough(networkOverride: NetworkOverride, origin: string): Dispatcher {
  return new Pool(origin, {
    connect(_options, done) {
      const socket = networkOverride.connect(destinationOf(new URL(origin)));
      const fail = (error: Error): void => done(error, null);
      socket.once('error', fail).once('connect', () => done(null, socket.off('error', fail)));
    },
  });
}
