import { compare } from './compare.js';
import { millisecondsOf, type Row } from './figures.js';
import type { Pair } from './filled-mesh.js';
import type { Options } from './options.js';

/** From the start of a router's process until /readyz passes, and until it has answered a search. */
export function measureStart(pair: Pair, { rounds }: Options): Promise<Row[]> {
  return compare(pair, rounds, async ({ mesh, skills }) => {
    const router = mesh.service('router');
    await router.stop();
    const ready = await millisecondsOf(() => router.restart());
    const searched = await millisecondsOf(() =>
      mesh.agent.request('search', { query: skills[0]!.query }),
    );
    return [
      { what: 'Router ready', unit: 's', value: ready / 1000, target: '3 s' },
      { what: 'Its first search answered', unit: 's', value: (ready + searched) / 1000 },
    ];
  });
}
