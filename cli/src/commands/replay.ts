import { Command, Option } from '@commander-js/extra-typings';
import type { Skillbus } from '#client';
import type { Replay } from '#protocol';
import { commaList, type OptionsOf, percentage, wholeNumber } from '../arguments.js';
import { CliError } from '../failure.js';
import { latestCalls, newCalls, printReplay, ReplayRun } from '../releases/replays.js';
import { stopRequested } from '../shutdown.js';
import { print, printJson } from '../terminal/output.js';
import { withClient } from '../with-client.js';

const REQUEST_ID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/;
const DEFAULT_LAST = 20;

export const callCount = wholeNumber(1, 100_000);
export const ignoreOption = new Option(
  '--ignore <paths>',
  'output fields not to compare, such as /items/*/eta',
).argParser(commaList);
export const tolerateOption = new Option(
  '--tolerate <percent>',
  'the share of replayed answers that may differ',
).argParser(percentage);

export const replayCommand = new Command('replay')
  .description('make audited calls again on any version, and compare the answers')
  .argument('<skill-or-request-id>', "a skill's latest calls, or one call")
  .option('--version <range>', 'the version to try (default: the live one)')
  .option('--last <count>', `how many of the skill's calls (default: ${DEFAULT_LAST})`, callCount)
  .addOption(
    new Option('--shadow <percent>', 'follow this share of new calls, until Ctrl-C')
      .argParser(percentage)
      .conflicts(['last', 'allowWrites']),
  )
  .option('--allow-writes', 'replay writes too, which take effect again')
  .addOption(ignoreOption)
  .addOption(tolerateOption);

type Options = OptionsOf<typeof replayCommand>;

replayCommand.action(replay);

async function replay(target: string, options: Options): Promise<void> {
  const { json, version, ignore, allowWrites: allow_write, shadow } = options;
  const run = new ReplayRun({ version, ignore, allow_write }, options.tolerate);
  const kept: Replay[] = [];

  const work = async (client: Skillbus): Promise<void> => {
    for await (const each of run.through(client, await callsFor(client, target, options))) {
      if (!json) printReplay(print, each);
      else if (shadow === undefined) kept.push(each);
      else printJson(each);
    }
  };
  await Promise.race([withClient(work), ...(shadow === undefined ? [] : [stopRequested()])]);

  const { passed, counts } = run;
  if (json) printJson({ passed, counts, replays: shadow === undefined ? kept : undefined });
  else print(`\n${run.summary}`, passed ? 'green' : 'red');
  process.exitCode = passed ? 0 : 1;
  // A long poll is still under way.
  if (shadow !== undefined) process.stdout.write('', () => process.exit());
}

async function callsFor(
  client: Skillbus,
  target: string,
  { last, shadow, version }: Options,
): Promise<Iterable<string> | AsyncIterable<string>> {
  if (REQUEST_ID.test(target)) {
    if ((last ?? shadow) === undefined) return [target];
    throw new CliError("--last and --shadow take a skill's name, and not a request id.");
  }
  // Tells of a wrong name or version at once, even where there are no calls.
  const { effect } = await client.describe(target, version);
  if (shadow === undefined) return latestCalls(client, target, last ?? DEFAULT_LAST);
  if (effect === 'read') return newCalls(client, target, shadow);
  throw new CliError(`${target} is a write, and would take effect twice. Only reads are shadowed.`);
}
