import { repeat } from '../../support/skill.js';
import { compare } from './compare.js';
import { median, millisecondsOf, type Row } from './figures.js';
import type { Pair } from './filled-mesh.js';
import type { Options } from './options.js';

const PER_ROUND = 20;

/** The requests whose answer depends on the whole catalog, by a key that sees all of it. */
export function measureLookups(pair: Pair, { rounds }: Options): Promise<Row[]> {
  return compare(pair, rounds, async ({ mesh: { agent }, skills }, round) => {
    const skillAt = (turn: number) => skills[(round * PER_ROUND + turn) % skills.length]!;
    const lookups = {
      'A search': (turn: number) => agent.request('search', { query: skillAt(turn).query }),
      'A page of the list': () => agent.request('list', { limit: 10 }),
      'A call to a misspelt skill': (turn: number) => agent.invoke(`x${skillAt(turn).name}`),
    };
    const rows: Row[] = [];
    for (const [what, lookUp] of Object.entries(lookups)) {
      const times = await repeat(PER_ROUND, 1, (turn) => millisecondsOf(() => lookUp(turn)));
      rows.push({ what, unit: 'ms', value: median(times) });
    }
    return rows;
  });
}
