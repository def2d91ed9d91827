import { ConfigError, type Logger } from '#service-kit';
import { Database, isPostgresUrl } from '../database/database.js';
import { lastPosition } from '../database/positions.js';

export async function openDatabase(location: string, logger: Logger): Promise<Database> {
  const engine = isPostgresUrl(location)
    ? (await import('./postgres.js')).postgres(location, logger)
    : (await import('./sqlite.js')).sqlite(location);
  const database = new Database(
    engine.connect('writes'),
    engine.connect('lookups'),
    engine.connect('searches'),
  );
  try {
    await engine.prepare(database.writes);
    // A connection opens at its first query, which should not be a caller's.
    await Promise.all([database.lookups, database.searches].map(lastPosition));
    return database;
  } catch (cause) {
    await database.onApplicationShutdown();
    const reason = (cause as Error).message;
    throw new ConfigError(`Cannot use SKILLBUS_AUDIT_DATABASE (${engine.name}): ${reason}`, {
      cause,
    });
  }
}
