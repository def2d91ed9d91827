import { Argument, Command, InvalidArgumentError } from '@commander-js/extra-typings';
import { type Json, parseJson } from '#json';
import { hasEnded, type Job, JOB_STATES, type JobSummary, SETTLEMENTS } from '#protocol';
import { duration, listOf, type OptionsOf, wholeNumber } from '../arguments.js';
import { approvalOptionsFor } from '../calls/approval-options.js';
import { finishWith } from '../calls/show-reply.js';
import { describeJob, percentOf, stateOf } from '../jobs/describe-job.js';
import { exitIfInterrupted, followJob } from '../jobs/follow-job.js';
import { type JsonOption, note, print, printJson } from '../terminal/output.js';
import { table } from '../terminal/table.js';
import { ask, withClient } from '../with-client.js';

export const jobsCommand = new Command('jobs').description('list, follow, cancel and settle jobs');

const listCommand = jobsCommand
  .command('list', { isDefault: true })
  .description(
    "list this key's jobs, and those of the domains that it operates, the latest changed first",
  )
  .option('--state <states>', `only these: ${JOB_STATES.join(', ')}`, listOf(JOB_STATES))
  .option('--skill <name>', "only this skill's")
  .option('--needs-settling', 'only those with a step whose outcome is unknown')
  .option('--limit <count>', 'how many to show', wholeNumber(1, 1000), 50);

listCommand.action(list);

jobsCommand
  .command('get')
  .description('show one, with the timeline of its steps')
  .argument('<id>')
  .action(async (id: string, options: JsonOption) => {
    show(await ask('jobs.get', { id }), options);
  });

const waitCommand = jobsCommand
  .command('wait')
  .description('show its progress until it ends, and then its result')
  .argument('<id>')
  .option('--timeout <duration>', 'stop waiting after this; the job goes on', duration)
  .option('--yes', "give the user's confirmations without being asked");

waitCommand.action(wait);

jobsCommand
  .command('cancel')
  .description('stop it; a workflow undoes what it has done')
  .argument('<id>')
  .action(async (id: string, options: JsonOption) => {
    const job = await ask('jobs.cancel', { id });
    show(job, options);
    if (!hasEnded(job)) note(`To see how it ends: skillbus jobs wait ${id}`);
  });

jobsCommand
  .command('settle')
  .description('say what became of a step whose outcome is unknown, so that the job goes on')
  .argument('<id>')
  .argument('<step>')
  .addArgument(
    new Argument(
      '<outcome>',
      'done if it took effect; if not, retry to run it again or failed to give up',
    ).choices(SETTLEMENTS),
  )
  .option('--output <json>', "with done: the step's output, for later steps and its undo", json)
  .action(async (id, step, outcome, { output, ...options }: JsonOption & { output?: Json }) => {
    show(await ask('jobs.settle', { id, step, outcome, output }), options);
  });

function json(text: string): Json {
  const parsed = parseJson(text);
  if (parsed.ok) return parsed.value;
  throw new InvalidArgumentError('Give JSON, such as \'{"booking": "B-1"}\'.');
}

async function list(options: OptionsOf<typeof listCommand>): Promise<void> {
  const { state: states, skill, needsSettling: needs_settling, limit } = options;
  const { jobs, next } = await ask('jobs.list', { states, skill, needs_settling, limit });
  const header = ['JOB', 'SKILL', 'STATE', 'PROGRESS', 'CALLER', 'USER', 'STARTED'];
  if (options.json) printJson({ jobs });
  else if (jobs.length === 0) print('There are no such jobs.');
  else print(table([header, ...jobs.map(rowOf)]).join('\n'));
  if (next !== undefined) note('There are more. Narrow the list, or raise --limit.', 'dim');
}

function rowOf(job: JobSummary): string[] {
  const { id, skill, caller, user = '', created_at } = job;
  const progress = hasEnded(job) ? '' : `${percentOf(job)}%`;
  return [id, skill, stateOf(job), progress, caller.name, user, `${created_at.slice(0, 19)}Z`];
}

async function wait(id: string, options: OptionsOf<typeof waitCommand>): Promise<void> {
  const reply = await withClient((client) =>
    followJob(client.job(id), { ...approvalOptionsFor(options), waitMs: options.timeout }),
  );
  const job = reply.ok ? undefined : reply.error.job;
  // An operator sees how another caller's job has ended, but not its reply.
  if (job && hasEnded(job) && !job.reply) {
    if (job.state !== 'succeeded') process.exitCode = 1;
    show(job, options);
  } else finishWith(reply, options);
  exitIfInterrupted();
}

function show(job: Job, options: JsonOption): void {
  if (options.json) printJson(job);
  else print(describeJob(job));
}
