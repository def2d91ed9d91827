import pRetry from 'p-retry';
import pg from 'pg';
import { CompiledQuery, Kysely, PostgresDialect, sql } from 'kysely';
import type { Logger } from '#service-kit';
import type { Engine, Purpose } from '../database/database.js';
import type { Connection } from '../database/schema.js';
import { migrate } from './migrations.js';

const POOL_SIZE: Record<Purpose, number> = { writes: 2, lookups: 4, searches: 4 };

/** Compiling a query takes far longer than running one of ours. */
const NO_JIT = 'jit = off';
const READER_SETTINGS = [NO_JIT, "statement_timeout = '40s'"];
const SETTINGS: Record<Purpose, string[]> = {
  writes: [
    NO_JIT,
    // The stream drops a batch once it is acknowledged, so a commit must survive a power cut.
    'synchronous_commit = on',
    // A replica that hangs while it holds the writers' lock must not stop the others for good.
    "idle_in_transaction_session_timeout = '15s'",
  ],
  lookups: READER_SETTINGS,
  searches: READER_SETTINGS,
};

/** Any number, as long as every release uses the same. */
const MIGRATION_LOCK = 7_251_180_001;
const STARTING_UP = '57P03';

export function postgres(url: string, logger: Pick<Logger, 'warn'>): Engine {
  return {
    name: 'PostgreSQL',
    connect: (purpose) => connect(url, purpose),
    async prepare(writes) {
      // Services and databases start in any order.
      await pRetry(() => requireUnicode(writes), {
        retries: Infinity,
        minTimeout: 100,
        maxTimeout: 5000,
        onFailedAttempt({ error }) {
          if (!isNotUpYet(error)) throw error;
          logger.warn(`Waiting for PostgreSQL at SKILLBUS_AUDIT_DATABASE: ${String(error)}`);
        },
      });
      await writes.transaction().execute(async (transaction) => {
        // Replicas that start together find no table yet that they could lock.
        await sql`select pg_advisory_xact_lock(${MIGRATION_LOCK})`.execute(transaction);
        await migrate(transaction);
      });
    },
  };
}

function connect(url: string, purpose: Purpose): Connection {
  const types = new pg.TypeOverrides();
  // Times, positions and counts all fit in a number.
  types.setTypeParser(pg.types.builtins.INT8, Number);
  const pool = new pg.Pool({
    connectionString: url,
    application_name: 'skillbus-audit',
    max: POOL_SIZE[purpose],
    connectionTimeoutMillis: 10_000,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
    types,
  });
  // A lost connection fails its query and leaves the pool. Unheard, its event would end the process.
  pool.on('error', ignore).on('connect', (client) => client.on('error', ignore));

  const settings = CompiledQuery.raw(SETTINGS[purpose].map((each) => `set ${each}`).join('; '));
  return new Kysely({
    dialect: new PostgresDialect({
      pool,
      onCreateConnection: async (connection) => {
        await connection.executeQuery(settings);
      },
    }),
  });
}

/** In another encoding, the first record with a foreign character would stop all indexing. */
async function requireUnicode(database: Connection): Promise<void> {
  const { rows } = await sql<{ server_encoding: string }>`show server_encoding`.execute(database);
  if (rows[0]?.server_encoding === 'UTF8') return;
  throw new Error('Its encoding must be UTF8. Create one with: createdb -E UTF8 -T template0 NAME');
}

function isNotUpYet(error: Error): boolean {
  if (error instanceof pg.DatabaseError) return error.code === STARTING_UP;
  const isNetworkFault = 'syscall' in error && !('path' in error);
  return isNetworkFault || 'errors' in error || /timeout|terminated/.test(error.message);
}

function ignore(): undefined {
  return undefined;
}
