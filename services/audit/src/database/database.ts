import { appendFile, mkdir } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { Kysely, sql } from 'kysely';
import { ConfigError } from '#runtime';
import { migrate } from './migrations.js';
import { lastPosition } from './positions.js';
import type { Connection } from './schema.js';
import { threadedSqlite } from './threaded-sqlite.js';

const WRITER_PRAGMAS = [
  'journal_mode = wal',
  // The stream drops a batch once it is acknowledged, so a commit must survive a power cut.
  'synchronous = full',
  'fullfsync = on',
  'cache_size = -65536',
  'wal_autocheckpoint = 16384',
  'journal_size_limit = 134217728',
];

/** Three connections, so that a slow search holds up neither indexing nor receipts. */
export class Database {
  constructor(
    readonly writes: Connection,
    readonly lookups: Connection,
    readonly searches: Connection,
  ) {}

  static async open(path: string): Promise<Database> {
    const file = resolve(path);
    const connect = (): Connection => new Kysely({ dialect: threadedSqlite(file) });
    const database = new Database(connect(), connect(), connect());
    try {
      // SQLite would make the file readable by all. Its journal files copy this mode.
      await mkdir(dirname(file), { recursive: true, mode: 0o700 });
      await appendFile(file, '', { mode: 0o600 });
      for (const pragma of WRITER_PRAGMAS) {
        await sql.raw(`pragma ${pragma}`).execute(database.writes);
      }
      await migrate(database.writes);
      // A thread starts at its first query, which should not be a caller's.
      await Promise.all([database.lookups, database.searches].map(lastPosition));
      return database;
    } catch (cause) {
      await database.onApplicationShutdown();
      const reason = (cause as Error).message;
      throw new ConfigError(`Cannot use SKILLBUS_AUDIT_DATABASE (${file}): ${reason}`, { cause });
    }
  }

  async onApplicationShutdown(): Promise<void> {
    for (const connection of [this.searches, this.lookups, this.writes]) await connection.destroy();
  }
}
