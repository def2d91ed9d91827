import { setTimeout as sleep } from 'node:timers/promises';
import { compare } from './compare.js';
import { generateSkill } from './contracts.js';
import { cpuDuring, median, millisecondsOf, type Row } from './figures.js';
import type { FilledMesh, Pair } from './filled-mesh.js';
import type { Options } from './options.js';

const PER_ROUND = 40;
const FOLLOWERS = 10;
/** A median leaves out the load's last garbage. */
const REST_SECONDS = 6;
const RESTS = 3;
const SERVICES = ['registry', 'router', 'audit'] as const;

/** Both meshes get the same new skills, one at a time, while agents follow the catalog. */
export async function measurePublication(pair: Pair, { rounds }: Options): Promise<Row[]> {
  const firstOf = (round: number): number => pair.large.skills.length + round * PER_ROUND;
  await compare(pair, 2, (filled, round) => publish(filled, firstOf(rounds + round)));
  return [
    ...(await compare(pair, rounds, (filled, round) => publish(filled, firstOf(round)))),
    ...(await compare(pair, RESTS, rest)),
  ];
}

async function publish(filled: FilledMesh, first: number): Promise<Row[]> {
  const { mesh } = filled;
  const times: number[] = [];
  const skills = Array.from({ length: PER_ROUND }, (_, place) => generateSkill(first + place));
  const { after } = await mesh.agent.request('catalog.follow', { wait_ms: 0 });
  const cpu = await cpuDuring(mesh, SERVICES, async () => {
    const followers = Array.from({ length: FOLLOWERS }, () =>
      mesh.agent.request('catalog.follow', { after, wait_ms: 10_000 }),
    );
    for (const { source } of skills) {
      times.push(await millisecondsOf(() => mesh.admin.request('publish', { source })));
    }
    await Promise.all([...followers, filled.counted()]);
    await requireFindable(filled, skills.at(-1)!.name);
  });
  return [
    { what: 'One publication', unit: 'ms', value: median(times), target: 'ratio 1' },
    ...cpu.map(({ service, ms }) => ({
      what: `– ${service} CPU for each`,
      unit: 'ms',
      value: ms / PER_ROUND,
    })),
  ];
}

async function requireFindable({ mesh }: FilledMesh, name: string): Promise<void> {
  const { matches } = await mesh.agent.request('search', { query: name });
  if (matches[0]?.name !== name) throw new Error(`A search does not find ${name}.`);
}

/** Shows periodic work that grows with the catalog. */
async function rest({ mesh }: FilledMesh): Promise<Row[]> {
  const cpu = await cpuDuring(mesh, SERVICES, () => sleep(REST_SECONDS * 1000));
  return cpu.map(({ service, ms }) => ({
    what: `At rest, ${service} CPU`,
    unit: 'ms/s',
    value: ms / REST_SECONDS,
  }));
}
