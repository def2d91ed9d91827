import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { freePorts, LOOPBACK } from '../../../../libs/processes/src/ports.js';
import { descendantsOf, type TestProcess } from '../../../support/index.js';
import { postTo } from '../clients/http.js';
import { System } from '../system.js';
import { INPUT_SCHEMA, OUTPUT_SCHEMA, READ } from '../workload.js';
import type { ExternalPeer } from './external-peer.js';

const VERSION = '1.1.0';
const ADMIN = 'admin@example.com';

/** From its tuning guide, for the most MCP calls a second. Authentication stays on. */
const TUNING = {
  CACHE_TYPE: 'redis',
  DB_POOL_CLASS: 'queue',
  DB_POOL_SIZE: '20',
  HTTPX_MAX_KEEPALIVE_CONNECTIONS: '100',
  AUTH_CACHE_USER_TTL: '300',
  AUTH_CACHE_TEAM_TTL: '300',
  AUTH_CACHE_ROLE_TTL: '300',
  AUTH_CACHE_REVOCATION_TTL: '120',
  LOG_LEVEL: 'ERROR',
  DISABLE_ACCESS_LOG: 'true',
  ...Object.fromEntries(
    [
      'MCPGATEWAY_A2A',
      'MCPGATEWAY_CATALOG',
      'MCPGATEWAY_PERFORMANCE_NET_CONNECTIONS',
      'LLMCHAT',
      'CORRELATION_ID',
      'DB_METRICS_RECORDING',
      'COMPRESSION',
      // Its default allows 100 calls a minute.
      'RATE_LIMITING',
    ].map((feature) => [`${feature}_ENABLED`, 'false']),
  ),
};

/** Gunicorn with a worker for each core, on PostgreSQL and Redis, with the upstream as a REST tool. */
export const contextforge: ExternalPeer = {
  release: `contextforge-${VERSION}`,

  installation: (folder) => [
    [
      'micromamba',
      ...['create', '--yes', '--quiet', '--prefix', folder, '--channel', 'conda-forge'],
      ...['python=3.13', 'pip', 'postgresql=18', 'redis-server=8'],
    ],
    [
      join(folder, 'bin/pip'),
      ...['install', '--quiet', '--root-user-action=ignore'],
      ...[`mcp-contextforge-gateway[redis]==${VERSION}`, 'psycopg[binary]'],
    ],
  ],

  async start(folder, shared) {
    const [port, postgresPort, redisPort] = (await freePorts(3)).map(String) as [
      string,
      string,
      string,
    ];
    const options = {
      cwd: await shared.folder(),
      env: {
        PATH: `${join(folder, 'bin')}:${process.env.PATH}`,
        ...settings(postgresPort, redisPort),
      },
    };
    const run = (command: string) => promisify(execFile)(...split(command), options);
    const spawn = (command: string) => shared.spawn(...split(command), options);

    await run('initdb -D postgres -U postgres -E UTF8 --no-sync');
    const postgres = spawn(
      `postgres -D postgres -h ${LOOPBACK} -p ${postgresPort} -k . --max_connections=700 --synchronous_commit=off`,
    );
    const redis = spawn(`redis-server --bind ${LOOPBACK} --port ${redisPort}`);
    await postgres.until(() => postgres.output.includes('ready to accept connections'));
    await run('python -m mcpgateway.bootstrap_db');
    const gateway = spawn(
      `gunicorn mcpgateway.main:app --bind ${LOOPBACK}:${port} --reuse-port --preload --timeout 600 ` +
        `--worker-class uvicorn.workers.UvicornWorker --workers ${availableParallelism()} --keep-alive 600`,
    );
    const token = await run(`python -m mcpgateway.utils.create_jwt_token -u ${ADMIN} --admin`);

    const url = `http://${LOOPBACK}:${port}`;
    const key = token.stdout.trim();
    const upstream = await shared.upstream();
    await gateway.until(async () => (await fetch(`${url}/ready`)).ok);
    const target = await offer(upstream.url, url, key);
    return System.calling(
      { client: 'mcpClient', key, ...target },
      {
        processes: () => ({
          gateway: treeOf(gateway),
          database: [postgres, redis].flatMap(treeOf),
          upstream: [upstream.pid],
        }),
      },
    );
  },
};

function settings(postgresPort: string, redisPort: string): Record<string, string> {
  const secret = (): string => `${randomBytes(32).toString('base64url')}!`;
  return {
    ...TUNING,
    ENVIRONMENT: 'production',
    DATABASE_URL: `postgresql+psycopg://postgres@${LOOPBACK}:${postgresPort}/postgres`,
    REDIS_URL: `redis://${LOOPBACK}:${redisPort}/0`,
    SSRF_ALLOW_LOCALHOST: 'true',
    // The upstream has no TLS, yet it would load the machine's certificates for each call.
    SKIP_SSL_VERIFY: 'true',
    PLATFORM_ADMIN_EMAIL: ADMIN,
    PLATFORM_ADMIN_PASSWORD: secret(),
    DEFAULT_USER_PASSWORD: secret(),
    BASIC_AUTH_PASSWORD: secret(),
    JWT_SECRET_KEY: secret(),
    AUTH_ENCRYPTION_SECRET: secret(),
  };
}

/** Registers the upstream as a tool, and a virtual server that has only that tool. */
async function offer(
  upstream: string,
  url: string,
  key: string,
): Promise<{ url: string; tool: string }> {
  const create = async (path: string, body: object) => {
    const { text } = await postTo(`${url}/${path}`, { authorization: `Bearer ${key}` })(body);
    return JSON.parse(text) as { id: string; name: string };
  };
  const tool = await create('tools', {
    tool: {
      name: READ,
      url: upstream,
      integration_type: 'REST',
      request_type: 'POST',
      input_schema: withoutPattern(INPUT_SCHEMA),
      output_schema: withoutPattern(OUTPUT_SCHEMA),
    },
  });
  const server = await create('servers', {
    server: { name: 'orders', associated_tools: [tool.id] },
  });
  return { url: `${url}/servers/${server.id}/mcp`, tool: tool.name };
}

/** It checks a `pattern` in a few further processes, and fails the calls that find them all busy. */
function withoutPattern(schema: typeof INPUT_SCHEMA): object {
  return { ...schema, properties: { ...schema.properties, order_id: { type: 'string' } } };
}

function split(command: string): [string, string[]] {
  const [program, ...args] = command.split(' ');
  return [program!, args];
}

function treeOf({ pid }: TestProcess): number[] {
  return [pid, ...descendantsOf(pid).map((child) => child.pid)];
}
