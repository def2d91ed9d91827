import type { Load } from './load.js';
import type { Sample } from './system.js';
import { SYSTEM_NAMES, type SystemName, WORKFLOW_SYSTEMS } from './systems.js';

export interface Trial {
  title: string;
  unit: string;
  /** Those that take part, unless the command names others. */
  systems: SystemName[];
  /** To keep the whole run short. */
  maxRounds?: number;
  /** Each is the first system's figure divided by the second's. */
  ratios: [SystemName, SystemName][];
  /** `capacity` is what the system did in the throughput trial, in calls a second. */
  load(capacity: number): Omit<Load, 'seconds'>;
  figure(sample: Sample): number;
}

export type TrialName = 'throughput' | 'alone' | 'steady' | 'large' | 'workflows';

export const SMALL_BYTES = 60;
export const FULL_LOAD = { pace: { inFlight: 64 }, inputBytes: SMALL_BYTES };

const THROUGHPUT_ONLY: SystemName[] = [
  'skillbus_mcp_2026',
  'skillbus_mcp_signed_in',
  'skillbus_http_user_token',
];

const allBut = (...names: SystemName[]) =>
  SYSTEM_NAMES.filter((name) => ![...names, ...WORKFLOW_SYSTEMS].includes(name));

export const TRIALS: Record<TrialName, Trial> = {
  throughput: {
    title: '64 calls in flight',
    unit: 'calls/s',
    systems: allBut(),
    ratios: [
      ['skillbus_mcp', 'mcp'],
      ['skillbus_mcp_2026', 'mcp'],
      ['skillbus_mcp', 'skillbus_http'],
      ['skillbus_mcp_signed_in', 'skillbus_mcp'],
      ['skillbus_http_user_token', 'skillbus_http'],
      ['skillbus_mcp_upstream', 'contextforge'],
      ['skillbus_http_writes', 'restate'],
      ['skillbus_nats_writes', 'skillbus_nats'],
      ['skillbus', 'moleculer'],
      ['skillbus', 'nest'],
      ['skillbus', 'relay'],
      ['skillbus_nats', 'moleculer'],
    ],
    load: () => FULL_LOAD,
    figure: (sample) => sample.perSecond,
  },
  alone: {
    title: 'One call alone',
    unit: 'p50 ms',
    maxRounds: 3,
    systems: allBut(...THROUGHPUT_ONLY),
    ratios: [
      ['skillbus_mcp', 'mcp'],
      ['skillbus_mcp_upstream', 'contextforge'],
      ['skillbus_http_writes', 'restate'],
      ['skillbus', 'moleculer'],
    ],
    load: () => ({ pace: { inFlight: 1 }, inputBytes: SMALL_BYTES }),
    figure: (sample) => sample.p50Ms,
  },
  steady: {
    title: "Arrivals at half of each system's own capacity",
    unit: 'p99 ms',
    maxRounds: 3,
    systems: allBut(...THROUGHPUT_ONLY, 'skillbus_mcp_upstream', 'contextforge'),
    ratios: [['skillbus_http_writes', 'restate']],
    load: (capacity) => ({ pace: { perSecond: capacity / 2 }, inputBytes: SMALL_BYTES }),
    figure: (sample) => sample.p99Ms,
  },
  large: {
    title: '100 kB in and out, 16 calls in flight',
    unit: 'calls/s',
    systems: ['relay', 'moleculer', 'skillbus', 'nest', 'skillbus_http', 'skillbus_mcp', 'mcp'],
    ratios: [
      ['skillbus', 'nest'],
      ['skillbus_mcp', 'mcp'],
    ],
    load: () => ({ pace: { inFlight: 16 }, inputBytes: 100_000 }),
    figure: (sample) => sample.perSecond,
  },
  workflows: {
    title: 'Workflows of three steps, 64 in flight',
    unit: 'calls/s',
    systems: WORKFLOW_SYSTEMS,
    ratios: [
      ['skillbus_workflows', 'restate_workflows'],
      ['skillbus_workflows', 'restate_inline_steps'],
    ],
    load: () => FULL_LOAD,
    figure: (sample) => sample.perSecond,
  },
};
