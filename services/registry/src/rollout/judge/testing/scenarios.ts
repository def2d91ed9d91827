import { DEFAULT_STEPS } from '#protocol';
import type { Scenario } from './simulate.js';

const SOUND = { failures: 0.001 };

/** A short hold time is the harder test of promotion: only the evidence keeps a canary back. */
export const GOOD: Scenario = {
  plan: { steps: DEFAULT_STEPS, hold_ms: 2000 },
  canary: SOUND,
  live: SOUND,
  callsPerSecond: 2000,
  seconds: 600,
  baselineCalls: 1000,
  effect: 'read',
};

/** With a look for each of the canary's calls, and no baseline to lean on. */
export function failing(failures: number, weight: number, effect: Scenario['effect']): Scenario {
  return {
    ...GOOD,
    plan: weight === DEFAULT_STEPS[0] ? GOOD.plan : { weight },
    canary: { failures },
    callsPerSecond: 100 / weight,
    seconds: 3600,
    baselineCalls: 0,
    effect,
  };
}

function halfAndHalf(changes: Partial<Scenario>): Scenario {
  return { ...GOOD, plan: { weight: 50 }, callsPerSecond: 20, ...changes };
}

const SHORT_PLAN = { steps: [10, 50, 100], hold_ms: 2000 };

function differing(live: Partial<Scenario['live']>, canary: typeof live): Scenario {
  return {
    ...GOOD,
    plan: SHORT_PLAN,
    callsPerSecond: 200,
    seconds: 150,
    live: { ...SOUND, ...live },
    canary: { ...SOUND, ...canary },
  };
}

const outage = (failures: number) => ({ from: 10, until: 30, failures });

export const SCENARIOS: Record<string, Scenario> = {
  'As good as live': GOOD,
  'As good as live, pinned at 50% for ten minutes': halfAndHalf({}),
  'Fails 5%, default steps': failing(0.05, 1, 'read'),
  'Fails 5%, pinned at 10%': failing(0.05, 10, 'read'),
  'Fails 5%, pinned at 50%': failing(0.05, 50, 'read'),
  'Fails 5%, pinned at 50%, a write': failing(0.05, 50, 'write'),
  'Fails 1%, default steps': { ...GOOD, canary: { failures: 0.01 } },
  'Fails every call, pinned at 10%': failing(1, 10, 'read'),
  'Fails every call, pinned at 100%, a write': failing(1, 100, 'write'),
  'Equal noisy latency, median 200 ms': differing({ medianMs: 200 }, { medianMs: 200 }),
  '150% latency: 300 ms against 200': differing({ medianMs: 200 }, { medianMs: 300 }),
  '150% latency: 7.5 ms against 5': differing({ medianMs: 5 }, { medianMs: 7.5 }),
  '300 ms against 5': differing({ medianMs: 5 }, { medianMs: 300 }),
  'Declared errors: 20% on both': differing({ declaredErrors: 0.2 }, { declaredErrors: 0.2 }),
  'Declared errors: 40% against 20%': differing({ declaredErrors: 0.2 }, { declaredErrors: 0.4 }),
  'Declared errors: 100% against 20%': differing({ declaredErrors: 0.2 }, { declaredErrors: 1 }),
  'Shared outage, total': { ...GOOD, outage: outage(1) },
  'Shared outage of 30% of calls': { ...GOOD, outage: outage(0.3) },
  'Shared outage, total, pinned at 50%, a write': halfAndHalf({
    outage: outage(1),
    effect: 'write',
    seconds: 60,
  }),
  'Shared outage of 30%, pinned at 50%, a write': halfAndHalf({
    outage: outage(0.3),
    effect: 'write',
    seconds: 60,
  }),
  'Live fails 3%, the canary 0.1%': differing({ failures: 0.03 }, {}),
  'Live fails 3%, the canary 3%': differing({ failures: 0.03 }, { failures: 0.03 }),
  'Live fails 3%, the canary 15%': differing({ failures: 0.03 }, { failures: 0.15 }),
};
