/** Prints the table in docs/canary-judging.md, which gives the command. */
import { parseArgs } from 'node:util';
import { SCENARIOS } from '../../services/registry/src/rollout/judge/testing/scenarios.js';
import {
  type Ending,
  simulate,
} from '../../services/registry/src/rollout/judge/testing/simulate.js';

const { values } = parseArgs({
  options: {
    rollouts: { type: 'string', default: '1000' },
    seed: { type: 'string', default: '1' },
    only: { type: 'string', default: '' },
  },
});

function medianAndP95(endings: Ending[]): string {
  const calls = endings.map(({ canaryCalls }) => canaryCalls).sort((a, b) => a - b);
  const at = (quantile: number) => calls[Math.ceil(quantile * calls.length) - 1]!;
  return `${at(0.5).toLocaleString('en-US')} / ${at(0.95).toLocaleString('en-US')}`;
}

console.log('| Scenario | Promoted | Rolled back | Held | Canary calls: median / p95 |');
console.log('|---|--:|--:|--:|--:|');
for (const [name, scenario] of Object.entries(SCENARIOS)) {
  if (!name.includes(values.only)) continue;
  const endings = simulate(scenario, Number(values.rollouts), Number(values.seed));
  const counts = ['promote', 'rollback', 'hold'].map(
    (action) => endings.filter((ending) => ending.action === action).length,
  );
  console.log(`| ${[name, ...counts, medianAndP95(endings)].join(' | ')} |`);
}
