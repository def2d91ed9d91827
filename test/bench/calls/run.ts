// Skillbus beside its peers, in one run. docs/internals/performance.md has the method and the figures.
import { parseOptions } from './options.js';
import { median, printCosts, printFigures, printMachine, type Samples } from './report.js';
import { Shared } from './shared.js';
import type { System } from './system.js';
import { type SystemName, SYSTEMS } from './systems.js';
import { type Trial, type TrialName, TRIALS } from './trials.js';

/** Not counted: a process that has been idle needs a moment to regain its pace. */
const LEAD_IN_SECONDS = 0.5;

const options = parseOptions();
const shared = new Shared(options.brokers);
const systems = new Map<SystemName, System>();
const results = new Map<TrialName, Samples>();

try {
  printMachine();
  for (const [name, participants] of options.plan) {
    const trial = TRIALS[name];
    for (const system of participants) if (!systems.has(system)) await start(system, trial);
    const samples = await takeTurns(trial, participants);
    results.set(name, samples);
    printFigures(trial, samples);
    if (trial.unit === 'calls/s') printCosts(samples);
  }
  if (options.json) console.log(JSON.stringify({ calls_per_second: headline() }));
} finally {
  await shared.stop();
}

async function start(name: SystemName, firstTrial: Trial): Promise<void> {
  const system = await SYSTEMS[name](shared);
  systems.set(name, system);
  await system.measure({ ...firstTrial.load(0), seconds: options.warmUp });
}

/** Each round begins with another system, so that none has the best place. */
async function takeTurns(trial: Trial, names: SystemName[]): Promise<Samples> {
  const samples: Samples = new Map(names.map((name) => [name, []]));
  for (let round = 0; round < options.rounds; round++) {
    const first = round % names.length;
    for (const name of [...names.slice(first), ...names.slice(0, first)]) {
      const [system, load] = [systems.get(name)!, trial.load(rateIn('throughput', name) ?? 0)];
      await system.measure({ ...load, seconds: LEAD_IN_SECONDS });
      samples.get(name)!.push(await system.measure({ ...load, seconds: options.seconds }));
    }
  }
  return samples;
}

function rateIn(trial: TrialName, system: SystemName): number | undefined {
  const samples = results.get(trial)?.get(system);
  return samples && Math.round(median(samples.map(({ perSecond }) => perSecond)));
}

function headline(): object {
  return {
    ...Object.fromEntries([...systems.keys()].map((name) => [name, rateIn('throughput', name)])),
    skillbus_large: rateIn('large', 'skillbus'),
    nest_large: rateIn('large', 'nest'),
  };
}
