// What waiting jobs cost, and how soon a job goes on after a kill. docs/internals/performance.md has the method.
import { Command, Option } from 'commander';
import { wholeNumber } from '../../../cli/src/arguments.js';
import { printMachine } from '../calls/report.js';
import { measureTakeover } from './takeover.js';
import { measureWaiting } from './waiting.js';

const PARTS = ['waiting', 'takeover'];

const options = new Command('npm run bench -- jobs')
  .addOption(new Option('--parts <names...>', 'only these').choices(PARTS).default(PARTS, 'all'))
  .option('--jobs <count>', 'how many wait', wholeNumber(1, 10_000_000), 100_000)
  .option('--seconds <count>', 'how long the idle mesh is watched', wholeNumber(1, 3600), 60)
  .option('--rounds <count>', 'how often each service is killed', wholeNumber(1, 100), 3)
  .parse()
  .opts<{ parts: string[]; jobs: number; seconds: number; rounds: number }>();

printMachine();
if (options.parts.includes('waiting')) await measureWaiting(options.jobs, options.seconds);
if (options.parts.includes('takeover')) await measureTakeover(options.rounds);
