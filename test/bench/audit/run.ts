import { cpus } from 'node:os';
import { join } from 'node:path';
import { Command, Option } from 'commander';
import { wholeNumber } from '../../../cli/src/arguments.js';
import { PostgresServer } from '../../storage/postgres-server.js';
import { removeFolder, temporaryFolder, TestMesh } from '../../support/index.js';
import { measureBroker } from './broker.js';
import { fill } from './fill.js';
import { measureCatchingUp, measureIndexing } from './indexing.js';
import { measureQueries } from './queries.js';

/** Queries come first, as the others add records. */
const PARTS = {
  queries: measureQueries,
  indexing: measureIndexing,
  'catching-up': measureCatchingUp,
  broker: measureBroker,
};

const options = new Command('npm run bench -- audit')
  .option('--records <count>', 'to fill an empty database with', wholeNumber(1000, 1e9), 5e6)
  .option('--database <location>', 'a SQLite file or PostgreSQL URL to fill, or to use again')
  .addOption(new Option('--postgres', 'start a PostgreSQL server from PATH').conflicts('database'))
  .addOption(new Option('--only <parts...>').choices(['fill', ...Object.keys(PARTS)]))
  .parse()
  .opts<{ records: number; database?: string; postgres?: true; only?: string[] }>();

const folder = await temporaryFolder();
const postgres = options.postgres && (await PostgresServer.start());
try {
  const database = options.database ?? postgres?.url ?? join(folder, 'audit.db');
  const records = await fill(database, options.records);
  console.log(
    `${records} records; ${cpus().length} × ${cpus()[0]?.model}; Node ${process.version}`,
  );
  if (options.only?.join() !== 'fill') await measure(database);
} finally {
  await postgres?.stop();
  await removeFolder(folder);
}

async function measure(database: string): Promise<void> {
  const mesh = await TestMesh.start({ env: { audit: { SKILLBUS_AUDIT_DATABASE: database } } });
  try {
    for (const [name, part] of Object.entries(PARTS)) {
      if (options.only?.includes(name) ?? true) console.table(await part(mesh));
    }
  } finally {
    await mesh.stop();
  }
}
