import type { Connection } from './schema.js';

export type Purpose = 'writes' | 'lookups' | 'searches';

/** All that differs between SQLite and PostgreSQL. Queries and migrations are the same for both. */
export interface Engine {
  /** For messages, so it holds no secret. */
  name: string;
  connect(purpose: Purpose): Connection;
  /** Makes the database ready for use, in this release's format. */
  prepare(writes: Connection): Promise<void>;
}

export function isPostgresUrl(location: string): boolean {
  return /^postgres(ql)?:\/\//.test(location);
}

/** Three connections, so that a slow search holds up neither indexing nor receipts. */
export class Database {
  constructor(
    readonly writes: Connection,
    readonly lookups: Connection,
    readonly searches: Connection,
  ) {}

  async onApplicationShutdown(): Promise<void> {
    for (const connection of [this.searches, this.lookups, this.writes]) await connection.destroy();
  }
}
