import { setTimeout as sleep } from 'node:timers/promises';
import { repeat } from '../../support/skill.js';
import { compare } from './compare.js';
import { residentMegabytes, type Row } from './figures.js';
import type { FilledMesh, Pair } from './filled-mesh.js';

const WIDTH = 16;
const SAMPLE_INTERVAL_MS = 100;

/** The router's highest resident memory while each skill is called, then searched for, then scraped. */
export function measureMemory(pair: Pair): Promise<Row[]> {
  return compare(pair, 1, async (filled) => {
    const { mesh, skills } = filled;
    const steps = {
      'with its search index': () => mesh.agent.request('search', { query: skills[0]!.query }),
      'calling every skill': () => repeat(skills.length, WIDTH, (turn) => filled.callEach(turn)),
      'searching for every skill': () =>
        repeat(skills.length, WIDTH, (turn) =>
          mesh.agent.request('search', { query: skills[turn]!.query }),
        ),
      'giving its metrics': () => mesh.service('router').metrics(),
    };
    const rows: Row[] = [];
    for (const [step, work] of Object.entries(steps)) {
      const value = await peakDuring(filled, work());
      rows.push({ what: `Router memory, ${step}`, unit: 'MB', value, target: '400 MB' });
    }
    return rows;
  });
}

async function peakDuring({ mesh }: FilledMesh, work: Promise<unknown>): Promise<number> {
  const finished = work.then(() => true);
  for (let peak = 0; ;) {
    const isLast = await Promise.race([finished, sleep(SAMPLE_INTERVAL_MS, false)]);
    peak = Math.max(peak, await residentMegabytes(mesh.service('router')));
    if (isLast) return peak;
  }
}
