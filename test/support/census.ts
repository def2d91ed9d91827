import { eventually } from './eventually.js';
import { ROOT } from './paths.js';
import type { ServiceProcess } from './service-process.js';

export interface Census {
  /** In bytes, after a full collection. */
  heap: number;
  /** Only those that repeat. */
  timers: number;
}

/** The variables for a service that `censusOf` is to ask. */
export const WITH_CENSUS = {
  NODE_OPTIONS: `--expose-gc --import ${JSON.stringify(`${ROOT}/test/support/take-census.js`)}`,
};

export async function censusOf(service: ServiceProcess): Promise<Census> {
  const printed = service.logs.length;
  process.kill(service.pid, 'SIGUSR2');
  const line = await eventually(() => /^census (.*)\n/m.exec(service.logs.slice(printed))?.[1]);
  return JSON.parse(line) as Census;
}
