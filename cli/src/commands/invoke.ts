import { Command } from '@commander-js/extra-typings';
import type { Skillbus } from '#client';
import { MIN_BROKER_PAYLOAD_BYTES, type Reply, runningJobIn, SkillbusError } from '#protocol';
import { duration, type OptionsOf } from '../arguments.js';
import { approvalOptionsFor } from '../calls/approval-options.js';
import { finishWith, howToGoOn } from '../calls/show-reply.js';
import { CliError } from '../failure.js';
import { exitIfInterrupted, followJob } from '../jobs/follow-job.js';
import { note, print, printJson } from '../terminal/output.js';
import { withClient } from '../with-client.js';

export const invokeCommand = new Command('invoke')
  .description('call a skill')
  .argument('<name>')
  .argument('[input]', 'JSON, or - to read it from standard input', '{}')
  .option('--user <id>', 'the end user to act for')
  .option('--conversation <id>', 'to record with the call')
  .option('--version <range>', 'a semver range or an exact version')
  .option('--idempotency-key <key>', 'a write runs at most once for each key (default: a new key)')
  .option(
    '--timeout <duration>',
    'the deadline, such as 500ms or 30s; a job goes on after it',
    duration,
  )
  .option('--yes', "give the user's confirmation without being asked")
  .option('--wait <duration>', "how long to wait for an operator's approval", duration)
  .option('--no-wait', 'start a job and print its id, without waiting for its end')
  .option('--approval <id>', 'an approval that was granted for this very call');

type Options = OptionsOf<typeof invokeCommand>;

invokeCommand.action(invoke);

async function invoke(name: string, input: string, options: Options): Promise<void> {
  const text = input === '-' ? await readStandardInput() : input;
  const reply = await withClient((client) => call(client, name, text, options));
  const job = runningJobIn(reply);
  if (!job || options.wait !== false) finishWith(reply, options);
  else if (options.json) printJson(reply);
  else {
    print(job.id);
    note(howToGoOn(job));
  }
  exitIfInterrupted();
}

async function call(
  client: Skillbus,
  name: string,
  text: string,
  options: Options,
): Promise<Reply> {
  const { json, timeout: timeoutMs, approval: approvalId, yes, wait, ...headers } = options;
  const approving = {
    ...approvalOptionsFor(options),
    waitForOperatorMs: wait === false ? 0 : wait,
  };
  const sent = { ...headers, ...approving, approvalId, timeoutMs, waitMs: 0 };
  const known = await client.invokeWithJson(name, text, sent);
  const job = runningJobIn(known);
  if (!job || wait === false) return known;
  note(`job ${job.id}`, 'dim');
  return followJob(client.job(job.id, headers, { known }), { ...approving, waitMs: timeoutMs });
}

async function readStandardInput(): Promise<string> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    bytes += chunk.length;
    if (bytes > MIN_BROKER_PAYLOAD_BYTES) {
      throw SkillbusError.of(
        'TOO_LARGE',
        'The input is over 8 MiB, which no mesh takes. Send less.',
      );
    }
  }
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(Buffer.concat(chunks));
  } catch {
    throw new CliError('The input is not UTF-8 text. Save it as UTF-8.');
  }
}
