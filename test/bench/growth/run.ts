import { removeFolder, temporaryFolder } from '../../support/index.js';
import { measureCommands } from './commands.js';
import { type Row, say } from './figures.js';
import { FilledMesh, type Pair } from './filled-mesh.js';
import { measureHandlers } from './handlers.js';
import { measureLookups } from './lookups.js';
import { measureMemory } from './memory.js';
import { readOptions } from './options.js';
import { measurePublication } from './publication.js';
import { measureScrape } from './scrape.js';
import { measureStart } from './start.js';
import { printTable } from './table.js';
import { throughputOf } from './throughput.js';

const SMALL = { skills: 10, keys: 10 };

/** Publication is last, as it makes the small catalog larger. */
const COMPARED = {
  start: measureStart,
  memory: measureMemory,
  scrape: measureScrape,
  throughput: throughputOf('callOne'),
  spread: throughputOf('callEach'),
  lookups: measureLookups,
  publication: measurePublication,
};
const ALONE = { handlers: measureHandlers, commands: measureCommands };

const options = readOptions();
const rows: Row[] = [];

if (chosenOf(COMPARED).length > 0) await withBothMeshes(measureCompared);
for (const [part, measure] of chosenOf(ALONE)) {
  say(`Measuring ${part}`);
  rows.push(...(await measure(options)));
}
printTable(rows);

function chosenOf<Measure>(parts: Record<string, Measure>): [string, Measure][] {
  return Object.entries(parts).filter(([part]) => options.only.some((each) => each === part));
}

async function measureCompared(pair: Pair): Promise<void> {
  for (const [part, measure] of chosenOf(COMPARED)) {
    say(`Measuring ${part}`);
    rows.push(...(await measure(pair, options)));
  }
}

async function withBothMeshes(work: (pair: Pair) => Promise<void>): Promise<void> {
  const folder = options.keep ?? (await temporaryFolder());
  const pair: Partial<Pair> = {};
  try {
    pair.small = await FilledMesh.start(SMALL, folder);
    pair.large = await FilledMesh.start(options, folder);
    await work({ small: pair.small, large: pair.large });
  } finally {
    await Promise.all(Object.values(pair).map((filled) => filled.stop()));
    if (options.keep === undefined) await removeFolder(folder);
  }
}
