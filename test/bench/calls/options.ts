import { Command, Option } from 'commander';
import { wholeNumber } from '../../../cli/src/arguments.js';
import { SYSTEM_NAMES, type SystemName } from './systems.js';
import { type TrialName, TRIALS } from './trials.js';

export interface Options {
  rounds: number;
  seconds: number;
  warmUp: number;
  brokers: number;
  /** The trials to run, in their order, each with the systems that take part. */
  plan: Map<TrialName, SystemName[]>;
  json?: true;
}

const TRIAL_NAMES = Object.keys(TRIALS) as TrialName[];

export function parseOptions(): Options {
  const { systems, trials, ...options } = new Command('npm run bench --')
    .option('--rounds <count>', 'how often each system takes its turn', wholeNumber(1, 1000), 5)
    .option('--seconds <count>', 'the length of a turn', wholeNumber(1, 600), 2)
    // V8 is still compiling a service's code well after it has begun to serve.
    .option('--warm-up <seconds>', 'for each system', wholeNumber(1, 600), 20)
    .option('--brokers <count>', 'the nodes of the Skillbus broker', wholeNumber(1, 5), 1)
    .addOption(new Option('--systems <names...>', 'only these').choices(SYSTEM_NAMES))
    .addOption(new Option('--trials <names...>', 'only these').choices(TRIAL_NAMES))
    .option('--json', 'end with a line of JSON')
    .parse()
    .opts<Omit<Options, 'plan'> & { systems?: SystemName[]; trials?: TrialName[] }>();

  const wanted = new Set(trials ?? TRIAL_NAMES);
  // It finds the capacity that the steady trial offers half of.
  if (wanted.has('steady')) wanted.add('throughput');
  const chosen = TRIAL_NAMES.filter((name) => wanted.has(name));
  return {
    ...options,
    plan: new Map(chosen.map((name) => [name, systems ?? TRIALS[name].systems])),
  };
}
