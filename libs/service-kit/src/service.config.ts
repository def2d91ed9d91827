import { existsSync } from 'node:fs';
import { z } from 'zod';
import { DEFAULT_MAX_PAYLOAD_BYTES, MAX_PARTITIONS, MEBIBYTE } from '#protocol';
import { Config } from './config.js';
import { flag, listOf, matching, oneOf, wholeNumber, isSecureUrl } from './setting-types.js';

/** The limits of a new mesh. Without a setting, a store that exists keeps the limit it has. */
export const DEFAULT_STORE_BYTES = {
  catalog: 256 * MEBIBYTE,
  approvals: 256 * MEBIBYTE,
  connections: 128 * MEBIBYTE,
  files: 512 * MEBIBYTE,
  runs: 1024 * MEBIBYTE,
  writes: 2048 * MEBIBYTE,
  attachments: 6144 * MEBIBYTE,
  audit: 1024 * MEBIBYTE,
};

export function storeLimit(
  store: keyof typeof DEFAULT_STORE_BYTES,
  min = MEBIBYTE,
): z.ZodOptional<z.ZodType<number>> {
  return wholeNumber(min).optional().meta({ default: DEFAULT_STORE_BYTES[store] });
}

const file = matching(existsSync, 'must name a file that exists');
const natsAddress = matching(
  /^(nats|tls):\/\/[^\s@/]+$/,
  'must be one or more nats://host:port addresses, separated by commas',
);
const origin = matching(
  (text) => isSecureUrl(text) && new URL(text).pathname === '/',
  'must be an address with no path, such as https://skills.example.com. ' +
    'Plain http is taken only on localhost',
).transform((text) => new URL(text).origin);

/** @settings Store limits */
const AUDIT_STREAM = {
  /** For each partition of the audit stream, which holds the records that are not yet indexed. */
  auditStreamBytes: storeLimit('audit', 16 * MEBIBYTE),
  /** The registry adds partitions to the audit stream up to this count. None is ever removed. */
  auditPartitions: wholeNumber(1, MAX_PARTITIONS).default(1),
};

/** @settings Every service */
export class ServiceConfig extends Config.with({
  /** The broker's addresses, each `nats://host:port` or `tls://host:port`. */
  natsUrl: listOf(natsAddress).default(['nats://127.0.0.1:4222']),
  /** Its [broker user](broker.md). @default the service's name, or `executor-<domain>` */
  natsUser: z.string().optional(),
  /** The password of that user. */
  natsPassword: z.string().optional(),
  /** The private certificate authority that signed the broker's certificate. */
  natsCaFile: file.optional(),
  /** A client certificate to show to the broker. */
  natsCertFile: file.optional(),
  /** The key of that certificate. */
  natsKeyFile: file.optional(),
  /** Where people reach the gateway, for sign-in and for links. It needs https, except on localhost. */
  publicUrl: origin.optional(),
  /** The address to listen on for HTTP. */
  httpHost: matching(/^[\w.:-]+$/, 'must be an address to bind, such as 0.0.0.0').default(
    '127.0.0.1',
  ),
  /** Serves `/healthz`, `/readyz`, `/metrics` and, on the gateway, the API and the console. */
  httpPort: wholeNumber(0, 65_535).default(8080),
  /** Moves `/metrics` off the HTTP port, which on a gateway is open to agents. */
  metricsPort: wholeNumber(1, 65_535).optional(),
  /** How long a whole HTTP request may take to arrive. After that it gets the status 408. */
  httpReceiveTimeoutMs: wholeNumber(1000, 3_600_000).default(30_000),
  /** The least severe level that is logged. */
  logLevel: oneOf(['debug', 'info', 'warn', 'error', 'silent']).default('info'),
  /** How many copies each stream and bucket that the service creates has. Use 3 in a cluster. */
  streamReplicas: wholeNumber(1, 5).default(1),
  // Input and output must fit in one audit record together, within the broker's 8 MiB.
  /** The largest input, and the largest output. Give routers and executors the same value. */
  maxPayloadBytes: wholeNumber(1024, 3 * MEBIBYTE).default(DEFAULT_MAX_PAYLOAD_BYTES),
  /** How long work may take to finish after SIGTERM. */
  shutdownTimeoutMs: wholeNumber(0, 86_400_000).default(25_000),
  /** Set by `skillbus dev`. Edits replace published versions, and code may run unconfined. */
  devMode: flag().default(false),
  ...AUDIT_STREAM,
}) {}
