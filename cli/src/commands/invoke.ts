import type { Command } from 'commander';
import { type Meta, MIN_BROKER_PAYLOAD_BYTES, type Reply, SkillbusError } from '#protocol';
import { duration } from '../arguments.js';
import { CliError, describeError } from '../failure.js';
import { describeDeprecation } from '../releases/words.js';
import { type JsonOption, note, print, printJson } from '../terminal/output.js';
import { shellQuote } from '../terminal/shell-quote.js';
import { withClient } from '../with-client.js';

interface Options extends JsonOption {
  user?: string;
  version?: string;
  idempotencyKey?: string;
  timeout?: number;
}

export function addInvoke(program: Command): void {
  program
    .command('invoke')
    .description('call a skill')
    .argument('<name>')
    .argument('[input]', 'JSON, or - to read it from standard input', '{}')
    .option('--user <id>', 'the end user to act for')
    .option('--version <range>', 'a semver range or an exact version')
    .option('--idempotency-key <key>', 'a write runs at most once for each key')
    .option('--timeout <duration>', 'the deadline, such as 500ms or 30s', duration)
    .action(invoke);
}

async function invoke(name: string, input: string, options: Options): Promise<void> {
  const { json, timeout: timeoutMs, ...headers } = options;
  const text = input === '-' ? await readStandardInput() : input;
  const reply = await withClient((client) =>
    client.invokeWithJson(name, text, { ...headers, timeoutMs }),
  );
  if (!reply.ok) process.exitCode = 1;
  if (json) printJson(reply);
  else show(reply);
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

function show(reply: Reply): void {
  const { meta } = reply;
  if (reply.ok) print(JSON.stringify(reply.output, null, 2));
  else note(describeError(reply.error), 'red');

  if (meta.fallback) {
    const { kind, skill, reason, message } = meta.fallback;
    note(
      `Degraded answer, from the fallback ${skill ?? kind}, after ${reason}: ${message}`,
      'yellow',
    );
  }
  if (meta.deprecated)
    note(`${meta.skill ?? ''} is ${describeDeprecation(meta.deprecated)}.`, 'yellow');
  const isOpen = !reply.ok && ['OUTCOME_UNKNOWN', 'IN_PROGRESS'].includes(reply.error.code);
  if (isOpen && meta.idempotency_key) {
    note(
      `To learn the outcome, repeat this with --idempotency-key ${shellQuote(meta.idempotency_key)}`,
    );
  }
  if (meta.request_id) note(summaryOf(meta), 'dim');
}

function summaryOf({ request_id, version, source, age_ms, repeat_of }: Meta): string {
  const parts = [
    `request ${request_id}`,
    version && `version ${version}`,
    source === 'cache' && 'from the cache',
    age_ms !== undefined && `${Math.round(age_ms / 1000)} s old`,
    repeat_of && `repeats the outcome of ${repeat_of}`,
  ];
  return parts.filter(Boolean).join(', ');
}
