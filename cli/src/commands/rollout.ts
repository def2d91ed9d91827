import { Command, Option } from '@commander-js/extra-typings';
import type { Skillbus } from '#client';
import type { ReleaseStatus, RequestOf } from '#protocol';
import { duration, line, type OptionsOf, percentage, percentages } from '../arguments.js';
import { CliError } from '../failure.js';
import { printStatus } from '../releases/print-status.js';
import { latestCalls, printReplay, ReplayRun } from '../releases/replays.js';
import { type JsonOption, note } from '../terminal/output.js';
import { ask, withClient } from '../with-client.js';
import { callCount, ignoreOption, tolerateOption } from './replay.js';

type StartOptions = OptionsOf<typeof starting>;
type MoveOptions = JsonOption & Omit<RequestOf<'rollout.pause'>, 'name'>;

const WATCH = 'follow it until it ends, and exit 1 unless it was promoted';

const MOVES = {
  pause: 'keep a rollout at its step',
  resume: 'let a paused rollout go on',
  promote: 'make the canary the live version',
  rollback: 'take the canary out or, without one, go back to the previous live version',
} as const;

export const rolloutCommand = new Command('rollout').description(
  "move a skill's calls to another version",
);
const about = (name: string, description: string) =>
  rolloutCommand.command(name).description(description).argument('<name>');

const starting = about('start', 'give a version a share of calls')
  .argument('<version>')
  .addOption(
    new Option('--weight <percent>', 'keep it at this share')
      .argParser(percentage)
      .conflicts(['steps', 'hold']),
  )
  .option('--steps <percents>', 'shares to climb by (default: 1,5,20,100)', percentages)
  .option('--hold <duration>', 'the least time at each step (default: 1h)', duration)
  .option('--watch', WATCH)
  .option('--replay <count>', 'start only if it answers the latest calls alike', callCount)
  .addOption(ignoreOption)
  .addOption(tolerateOption);
starting.action(start);

about('status', "show a skill's versions, rollouts and decisions")
  .option('--watch', WATCH)
  .action(status);

for (const move of Object.keys(MOVES) as (keyof typeof MOVES)[]) {
  about(move, MOVES[move])
    .option('--line <major>', 'needed when several lines have a rollout', line)
    .option('--version <version>', 'refuse unless this is still the version that it acts on')
    .option('--reason <text>', 'for the record')
    .action(async (name: string, { json, ...rest }: MoveOptions) =>
      printStatus(await ask(`rollout.${move}`, { name, ...rest }), { json }),
    );
}

about('default', 'choose the line for callers who name no version')
  .argument('<line>', 'a major version', line)
  .action(async (name: string, line: number, options: JsonOption) =>
    printStatus(await ask('rollout.default', { name, line }), options),
  );

async function start(name: string, version: string, options: StartOptions): Promise<void> {
  const plan = { weight: options.weight, steps: options.steps, hold_ms: options.hold };
  const shown = await withClient(async (client) => {
    await requireReplayToPass(client, name, version, options);
    const started = await client.request('rollout.start', { name, version, ...plan });
    return options.watch ? watch(client, name) : started;
  });
  await printStatus(shown, options);
}

async function status(name: string, options: JsonOption & { watch?: boolean }): Promise<void> {
  const shown = await withClient((client) =>
    options.watch ? watch(client, name) : client.request('rollout.status', { name }),
  );
  await printStatus(shown, options);
}

async function watch(client: Skillbus, name: string): Promise<ReleaseStatus> {
  const { watchRollout, wasPromoted } = await import('../releases/watch.js');
  const ended = await watchRollout(client, name);
  if (!wasPromoted(ended)) process.exitCode = 1;
  return ended;
}

async function requireReplayToPass(
  client: Skillbus,
  name: string,
  version: string,
  { replay, ignore, tolerate }: StartOptions,
): Promise<void> {
  if (replay === undefined) return;
  const run = new ReplayRun({ version, ignore }, tolerate);
  for await (const each of run.through(client, await latestCalls(client, name, replay))) {
    if (each.verdict !== 'same') printReplay(note, each);
  }
  if (!run.passed) throw new CliError(`${run.summary} No rollout was started.`);
  note(run.summary, 'green');
}
