import pidusage from 'pidusage';
import type { ServiceName } from '#protocol';
import type { TestMesh } from '../../support/index.js';

/** One line of the table. */
export interface Row {
  what: string;
  unit: string;
  /** With ten skills and ten keys, where that is compared. */
  small?: number;
  value: number;
  target?: string;
}

export function quantile(samples: number[], share: number): number {
  const sorted = samples.toSorted((a, b) => a - b);
  return sorted[Math.min(sorted.length - 1, Math.floor(sorted.length * share))] ?? NaN;
}

export function median(samples: number[]): number {
  return quantile(samples, 0.5);
}

export async function millisecondsOf(work: () => Promise<unknown>): Promise<number> {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

/** The processor time that each of these services spends while `work` runs. */
export async function cpuDuring(
  mesh: TestMesh,
  services: readonly ServiceName[],
  work: () => Promise<unknown>,
): Promise<{ service: ServiceName; ms: number }[]> {
  const spent = () =>
    Promise.all(services.map(async (name) => (await pidusage(mesh.service(name).pid)).ctime));
  const before = await spent();
  await work();
  const after = await spent();
  return services.map((service, place) => ({ service, ms: after[place]! - before[place]! }));
}

export async function residentMegabytes({ pid }: { pid: number }): Promise<number> {
  return (await pidusage(pid)).memory / 1e6;
}

/** Progress goes to stderr, so that the table can be piped. */
export function say(text: string): void {
  console.error(text);
}
