import { repeat } from '../../support/skill.js';
import { compare } from './compare.js';
import { cpuDuring, millisecondsOf, type Row } from './figures.js';
import type { FilledMesh, Pair } from './filled-mesh.js';
import type { Options } from './options.js';

const WIDTH = 16;
const WARM_UP_CALLS = 1000;

/** A scrape of the router's metrics once every skill has been called, and what it does to calls. */
export async function measureScrape(pair: Pair, { rounds }: Options): Promise<Row[]> {
  for (const filled of Object.values(pair)) {
    await repeat(filled.skills.length, WIDTH, (turn) => filled.callEach(turn));
    await repeat(WARM_UP_CALLS, WIDTH, (turn) => filled.callOne(turn));
    await filled.counted();
  }
  return compare(pair, rounds, async (filled) => {
    let elapsed = 0;
    const [cpu] = await cpuDuring(filled.mesh, ['router'], async () => {
      elapsed = await millisecondsOf(() => scrape(filled));
    });
    const slowest = await slowestCallDuring(filled, scrape(filled));
    return [
      { what: 'A scrape', unit: 'ms', value: elapsed },
      { what: '– router CPU', unit: 'ms', value: cpu!.ms },
      { what: '– the slowest call during one', unit: 'ms', value: slowest },
    ];
  });
}

/** The text is not decoded, which would hold up this process's own calls. */
async function scrape({ mesh }: FilledMesh): Promise<void> {
  const response = await fetch(`${mesh.service('router').url}/metrics`);
  if (!response.ok) throw new Error(`A scrape failed with status ${response.status}.`);
  await response.body!.pipeTo(new WritableStream());
}

async function slowestCallDuring(filled: FilledMesh, work: Promise<void>): Promise<number> {
  const ended = work.then(() => true);
  for (let slowest = 0, turn = 0; ; turn++) {
    slowest = Math.max(slowest, await millisecondsOf(() => filled.callOne(turn)));
    if (await Promise.race([ended, Promise.resolve(false)])) return slowest;
  }
}
