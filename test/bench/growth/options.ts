import { Command, Option } from 'commander';
import { wholeNumber } from '../../../cli/src/arguments.js';

const PARTS = [
  'start',
  'memory',
  'scrape',
  'throughput',
  'spread',
  'lookups',
  'publication',
  'handlers',
  'commands',
] as const;

export interface Options {
  only: (typeof PARTS)[number][];
  skills: number;
  keys: number;
  handlers: number;
  rounds: number;
  seconds: number;
  keep?: string;
}

export function readOptions(): Options {
  const count = wholeNumber(1, 1_000_000);
  const only = new Option('--only <parts...>').choices(PARTS).default([...PARTS], 'all');
  return new Command('npm run bench -- growth')
    .addOption(only)
    .option('--skills <count>', 'in the large catalog', count, 10_000)
    .option('--keys <count>', 'in the large catalog', count, 10_000)
    .option('--handlers <count>', 'code skills in one domain', count, 200)
    .option('--rounds <count>', 'of each measurement; a third as many of calls', count, 9)
    .option('--seconds <count>', 'of each round of calls', count, 20)
    .option('--keep <dir>', 'keep the filled catalogs here, and use them in later runs')
    .parse()
    .opts<Options>();
}
