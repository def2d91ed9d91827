import { appendFile, mkdir } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { Kysely, sql } from 'kysely';
import type { Engine } from '../database/database.js';
import { migrate } from './migrations.js';
import { threadedSqlite } from './threaded-sqlite.js';

const WRITER_PRAGMAS = [
  // Each page costs system calls, in the log and again at a checkpoint.
  'page_size = 16384',
  'journal_mode = wal',
  // The stream drops a batch once it is acknowledged, so a commit must survive a power cut.
  'synchronous = full',
  'fullfsync = on',
  'cache_size = -32768',
  'wal_autocheckpoint = 1024',
  'journal_size_limit = 134217728',
];

export function sqlite(path: string): Engine {
  const file = resolve(path);
  return {
    name: file,
    connect: () => new Kysely({ dialect: threadedSqlite(file) }),
    async prepare(writes) {
      // SQLite would make the file readable by all. Its journal files copy this mode.
      await mkdir(dirname(file), { recursive: true, mode: 0o700 });
      await appendFile(file, '', { mode: 0o600 });
      for (const pragma of WRITER_PRAGMAS) await sql.raw(`pragma ${pragma}`).execute(writes);
      await writes.transaction().execute(migrate);
    },
  };
}
