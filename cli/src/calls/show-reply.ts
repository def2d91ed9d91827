import {
  type ApprovalRequest,
  type ErrorBody,
  hasEnded,
  type Job,
  type Meta,
  type Reply,
} from '#protocol';
import { describeError } from '../failure.js';
import { howToUnblock, progressLine } from '../jobs/describe-job.js';
import { describeDeprecation } from '../releases/format.js';
import { type JsonOption, note, print, printJson } from '../terminal/output.js';
import { shellQuote } from '../terminal/shell-quote.js';

/** Prints a call's reply, and sets the exit code. */
export function finishWith(reply: Reply, { json }: JsonOption): void {
  if (!reply.ok) process.exitCode ??= 1;
  if (json) printJson(reply);
  else show(reply);
}

function show(reply: Reply): void {
  const { meta } = reply;
  if (reply.ok) print(JSON.stringify(reply.output, null, 2));
  else showError(reply.error);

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

function showError(error: ErrorBody): void {
  const { code, approval, job } = error;
  if (code !== 'JOB_RUNNING') note(describeError(error), 'red');
  if (approval) note(howToApprove(approval), 'yellow');
  if (job && !hasEnded(job)) note(howToGoOn(job), 'yellow');
}

export function howToGoOn(job: Job): string {
  const lines = [
    `The job goes on: ${progressLine(job, { withBar: false })}`,
    job.approval?.summary,
    howToUnblock(job),
    `To wait for it: skillbus jobs wait ${job.id}`,
    `To cancel it: skillbus jobs cancel ${job.id}`,
  ];
  return lines.filter(Boolean).join('\n');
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
