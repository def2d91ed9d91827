import type { NodeConnectionOptions } from '@nats-io/transport-node';

/** Never give up on the broker, and notice within seconds a node that hangs without closing. */
export const PERSISTENT_CONNECTION = {
  maxReconnectAttempts: -1,
  reconnectTimeWait: 250,
  ignoreAuthErrorAbort: true,
  timeout: 2000,
  pingInterval: 1000,
  maxPingOut: 3,
  noAsyncTraces: true,
} satisfies NodeConnectionOptions;
