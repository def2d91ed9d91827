import { Command } from '@commander-js/extra-typings';
import type { ApprovalOptions } from '#client';
import {
  type ApprovalRequest,
  type Meta,
  MIN_BROKER_PAYLOAD_BYTES,
  type Reply,
  SkillbusError,
} from '#protocol';
import { duration, type OptionsOf } from '../arguments.js';
import { CliError, describeError } from '../failure.js';
import { describeDeprecation } from '../releases/format.js';
import { askYesOrNo, canAsk } from '../terminal/ask.js';
import { note, print, printJson } from '../terminal/output.js';
import { shellQuote } from '../terminal/shell-quote.js';
import { withClient } from '../with-client.js';

export const invokeCommand = new Command('invoke')
  .description('call a skill')
  .argument('<name>')
  .argument('[input]', 'JSON, or - to read it from standard input', '{}')
  .option('--user <id>', 'the end user to act for')
  .option('--conversation <id>', 'to record with the call')
  .option('--version <range>', 'a semver range or an exact version')
  .option('--idempotency-key <key>', 'a write runs at most once for each key (default: a new key)')
  .option('--timeout <duration>', 'the deadline, such as 500ms or 30s', duration)
  .option('--yes', "give the user's confirmation without being asked")
  .option('--wait <duration>', "how long to wait for an operator's approval", duration)
  .option('--approval <id>', 'an approval that was granted for this very call');

type Options = OptionsOf<typeof invokeCommand>;

invokeCommand.action(invoke);

async function invoke(name: string, input: string, options: Options): Promise<void> {
  const { json, timeout: timeoutMs, approval: approvalId, yes, wait, ...headers } = options;
  const text = input === '-' ? await readStandardInput() : input;
  const approving = { approvalId, confirm: confirmerFor(options), waitForOperatorMs: wait, onWait };
  const reply = await withClient((client) =>
    client.invokeWithJson(name, text, { ...headers, ...approving, timeoutMs }),
  );
  if (!reply.ok) process.exitCode = 1;
  if (json) printJson(reply);
  else show(reply);
}

function confirmerFor({ yes, json }: Options): ApprovalOptions['confirm'] {
  if (yes) return () => true;
  if (json || !canAsk()) return undefined;
  return ({ summary }) => {
    note(summary);
    return askYesOrNo('Go ahead?');
  };
}

function onWait({ id }: ApprovalRequest): void {
  note(`Waiting for an operator to run: skillbus approvals grant ${id}`, 'yellow');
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

  if (!reply.ok && reply.error.approval) note(howToApprove(reply.error.approval), 'yellow');
  if (meta.fallback) {
    const { kind, skill, step, reason, message } = meta.fallback;
    const where = step ? `in the step ${step}` : `from the fallback ${skill ?? kind}`;
    note(`Degraded answer, ${where}, after ${reason}: ${message}`, 'yellow');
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

function howToApprove({ id, approver, summary }: ApprovalRequest): string {
  const cure =
    approver === 'user'
      ? 'To confirm it, repeat this with --yes.'
      : `An operator runs: skillbus approvals grant ${id}\nThen repeat this with --approval ${id}`;
  return `${summary}\n${cure}`;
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
