import { availableParallelism, cpus } from 'node:os';
import type { Sample } from './system.js';
import type { SystemName } from './systems.js';
import type { Trial } from './trials.js';

export type Samples = Map<SystemName, Sample[]>;

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)]! + sorted[Math.ceil(middle)]!) / 2;
}

export function rounded(value: number): number {
  return Number(value.toPrecision(3));
}

export function printMachine(): void {
  console.log(`${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.version}`);
}

export function printFigures(trial: Trial, samples: Samples): void {
  const figuresOf = (name: SystemName) => samples.get(name)?.map((each) => trial.figure(each));
  print(`${trial.title} (${trial.unit})`, samples, (name, rounds) => {
    const failed = rounds.reduce((sum, sample) => sum + sample.failed, 0);
    return { ...summaryOf(figuresOf(name)!), ...(failed > 0 && { failed }) };
  });

  // A ratio is taken within each round, as the machine's speed drifts from one to the next.
  const ratios = trial.ratios.flatMap((pair) => {
    const [above, below] = pair.map(figuresOf);
    if (!above || !below) return [];
    const byRound = above.map((figure, round) => figure / below[round]!);
    return [[pair.join(' ÷ '), summaryOf(byRound)] as const];
  });
  if (ratios.length > 0) console.table(Object.fromEntries(ratios));
}

export function printCosts(samples: Samples): void {
  print('CPU for each call (µs)', samples, (_, rounds) => {
    const costs = byProcess(rounds, (used, { calls }) => (used.cpuMs * 1000) / calls);
    const all = Object.values(costs).reduce((sum, cost) => sum + cost);
    return { all, ...costs };
  });
  print('Resident memory (MB)', samples, (_, rounds) =>
    byProcess(rounds, (used) => used.residentMb),
  );

  const waits = samples.get('skillbus')?.map((sample) => sample.afterworkMs);
  if (!waits) return;
  console.log(`The last record was indexed ${spreadOf(waits)} ms after a round's last reply.`);
}

/** The median of a figure over the samples, for each process. */
export function byProcess(
  rounds: Sample[],
  figure: (used: Sample['usage'][string], sample: Sample) => number,
): Record<string, number> {
  const roles = Object.keys(rounds.at(-1)!.usage);
  const figuresOf = (role: string) =>
    rounds.flatMap((sample) => (sample.usage[role] ? figure(sample.usage[role], sample) : []));
  return Object.fromEntries(roles.map((role) => [role, Math.round(median(figuresOf(role)))]));
}

function summaryOf(values: number[]): object {
  return { median: rounded(median(values)), spread: spreadOf(values) };
}

function spreadOf(values: number[]): string {
  return `${rounded(Math.min(...values))} to ${rounded(Math.max(...values))}`;
}

function print(
  title: string,
  samples: Samples,
  rowOf: (name: SystemName, rounds: Sample[]) => object,
): void {
  console.log(`\n${title}`);
  console.table(Object.fromEntries([...samples].map((row) => [row[0], rowOf(...row)])));
}
