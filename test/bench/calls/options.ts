import { Command, Option } from 'commander';
import { wholeNumber } from '../../../cli/src/arguments.js';
import { SYSTEM_NAMES, type SystemName } from './systems.js';
import { type TrialName, TRIALS } from './trials.js';

export interface Options {
  rounds: number;
  seconds: number;
  warmUp: number;
  brokers: number;
  systems?: SystemName[];
  without: SystemName[];
  trials?: TrialName[];
  /** Set by the benchmark itself, once it is in its network namespace. */
  isolated?: true;
  json?: true;
}

const TRIAL_NAMES = Object.keys(TRIALS) as TrialName[];

export function parseOptions(): Options {
  return (
    new Command('npm run bench --')
      .option('--rounds <count>', 'how often each system takes its turn', wholeNumber(1, 1000), 5)
      .option('--seconds <count>', 'the length of a turn', wholeNumber(1, 600), 2)
      // V8 is still compiling a service's code well after it has begun to serve.
      .option('--warm-up <seconds>', 'for each system', wholeNumber(1, 600), 20)
      .option('--brokers <count>', 'the nodes of the Skillbus broker', wholeNumber(1, 5), 1)
      .addOption(new Option('--systems <names...>', 'only these').choices(SYSTEM_NAMES))
      .addOption(
        new Option('--without <names...>', 'not these').choices(SYSTEM_NAMES).default([], 'none'),
      )
      .addOption(new Option('--trials <names...>', 'only these').choices(TRIAL_NAMES))
      .option('--json', 'end with a line of JSON')
      .addOption(new Option('--isolated').hideHelp())
      .parse()
      .opts<Options>()
  );
}

/** The trials to run, in their order, each with the systems that take part. */
export function planOf({
  systems,
  without,
  trials = TRIAL_NAMES,
}: Options): Map<TrialName, SystemName[]> {
  // The throughput trial finds the capacity that the steady one offers half of.
  const wanted = trials.includes('steady') ? ['throughput', ...trials] : trials;
  return new Map(
    TRIAL_NAMES.filter((trial) => wanted.includes(trial)).map((trial) => [
      trial,
      (systems ?? TRIALS[trial].systems).filter((system) => !without.includes(system)),
    ]),
  );
}
