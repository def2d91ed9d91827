import { repeat } from '../../support/skill.js';
import { compare } from './compare.js';
import { cpuDuring, type Row } from './figures.js';
import type { FilledMesh, Pair } from './filled-mesh.js';
import type { Options } from './options.js';

const IN_FLIGHT = 64;
/** V8 is still compiling a service's code well after it has begun to serve. */
const WARM_UP_SECONDS = 15;
const SERVICES = ['router', 'executor', 'audit'] as const;
const LOADS = { callOne: 'One skill, one key', callEach: 'Every skill and key' };

type Load = keyof typeof LOADS;

/** Its rounds are few and long, so that each includes the audit service's periodic work. */
export function throughputOf(load: Load) {
  return async (pair: Pair, { rounds, seconds }: Options): Promise<Row[]> => {
    for (const filled of Object.values(pair)) await round(filled, load, WARM_UP_SECONDS);
    return compare(pair, Math.ceil(rounds / 3), (filled) => round(filled, load, seconds));
  };
}

/** Carried from round to round, so that short rounds still reach every skill. */
const turns = new Map<FilledMesh, number>();

async function round(filled: FilledMesh, load: Load, seconds: number): Promise<Row[]> {
  const first = turns.get(filled) ?? 0;
  let [turn, elapsed] = [first, 0];
  const cpu = await cpuDuring(filled.mesh, SERVICES, async () => {
    const started = performance.now();
    await repeat(IN_FLIGHT, IN_FLIGHT, async () => {
      while (performance.now() - started < seconds * 1000) await filled[load](turn++);
    });
    elapsed = (performance.now() - started) / 1000;
    await filled.counted();
  });
  turns.set(filled, turn);

  const calls = turn - first;
  return [
    { what: LOADS[load], unit: 'calls/s', value: calls / elapsed, target: 'ratio 0.9' },
    ...cpu.map(({ service, ms }) => ({
      what: `– ${service} CPU for each call`,
      unit: 'µs',
      value: (1000 * ms) / calls,
    })),
  ];
}
