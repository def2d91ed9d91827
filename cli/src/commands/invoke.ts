import { createReadStream } from 'node:fs';
import { Command } from '@commander-js/extra-typings';
import type { Skillbus } from '#client';
import { MIN_BROKER_PAYLOAD_BYTES, type Reply, runningJobIn, SkillbusError } from '#protocol';
import { duration, type OptionsOf } from '../arguments.js';
import { approvalOptionsFor } from '../calls/approval-options.js';
import { prepareFolder, saveAttachments } from '../calls/files.js';
import { finishWith, howToGoOn } from '../calls/show-reply.js';
import { CliError } from '../failure.js';
import { exitIfInterrupted, followJob } from '../jobs/follow-job.js';
import { note, print, printJson } from '../terminal/output.js';
import { shellQuote } from '../terminal/shell-quote.js';
import { withClient } from '../with-client.js';

export const invokeCommand = new Command('invoke')
  .description('call a skill')
  .argument('<name>')
  .argument(
    '[input]',
    'JSON, in which "@path" uploads a file; or @file or - to read the JSON from there',
    '{}',
  )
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
  .option('--save <folder>', "where to save the answer's files")
  .option('--approval <id>', 'an approval that was granted for this very call');

type Options = OptionsOf<typeof invokeCommand>;

invokeCommand.action(invoke);

async function invoke(name: string, input: string, options: Options): Promise<void> {
  const text = await inputText(input);
  // Before the call, which may be a write that cannot be made again.
  if (options.save !== undefined) await prepareFolder(options.save);
  const reply = await withClient((client) => call(client, name, text, options));
  const job = runningJobIn(reply);
  if (!job || options.wait !== false) finishWith(reply, options);
  else if (options.json) printJson(reply);
  else {
    print(job.id);
    note(howToGoOn(job));
  }
  const { save, user } = options;
  if (reply.ok && save !== undefined) {
    await withClient((client) => saveAttachments(client, reply.output, save, { user }));
  }
  exitIfInterrupted();
}

async function call(
  client: Skillbus,
  name: string,
  text: string,
  options: Options,
): Promise<Reply> {
  const { json, timeout: timeoutMs, approval: approvalId, yes, wait, save, ...headers } = options;
  const approving = {
    ...approvalOptionsFor(options),
    waitForOperatorMs: wait === false ? 0 : wait,
  };
  const sent = { ...headers, ...approving, approvalId, timeoutMs, waitMs: 0 };
  const known = await client.invokeWithJson(
    name,
    await withUploads(client, name, text, options),
    sent,
  );
  const job = runningJobIn(known);
  if (!job || wait === false) return known;
  note(`job ${job.id}`, 'dim');
  return followJob(client.job(job.id, headers, { known }), { ...approving, waitMs: timeoutMs });
}

/** Only the contract can tell a file's name from other text that starts with "@". */
async function withUploads(
  client: Skillbus,
  name: string,
  text: string,
  { version, user }: Options,
): Promise<string> {
  if (!text.includes('"@')) return text;
  const described = await client.send('describe', { name, version });
  // The call itself then gets the refusal.
  if (!described.ok) return text;
  const { uploadNamedFiles } = await import('../calls/named-files.js');
  return uploadNamedFiles(client, described.output.input_schema, text, { user });
}

async function inputText(input: string): Promise<string> {
  if (input === '-') return readAll(process.stdin);
  if (!input.startsWith('@')) return input;
  if (input.endsWith('.json')) return readAll(createReadStream(input.slice(1)));
  const example = shellQuote(JSON.stringify({ file: input }));
  throw new CliError(`The input must be JSON. To send a file, name it in its field: ${example}`);
}

async function readAll(source: AsyncIterable<Buffer>): Promise<string> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of source) {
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
