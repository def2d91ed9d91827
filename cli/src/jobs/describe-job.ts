import type { Job, JobStep, JobSummary } from '#protocol';
import { bar } from '../terminal/bar.js';
import { fields } from '../terminal/fields.js';
import { shellQuote } from '../terminal/shell-quote.js';
import { table } from '../terminal/table.js';

const WAITS = {
  approval: 'an approval',
  sleep: 'a timer',
  retry: 'another try',
  job: 'another job',
  settlement: 'an operator to settle it',
};

export function stateOf({ state, waiting, undoing, cancelling }: JobSummary): string {
  if (waiting) return `waiting for ${WAITS[waiting.for]}`;
  if (undoing) return 'undoing';
  return cancelling ? 'cancelling' : state;
}

export function percentOf({ progress }: JobSummary): number {
  return Math.floor(progress.fraction * 100);
}

export function progressLine(job: JobSummary, { withBar }: { withBar: boolean }): string {
  const percent = percentOf(job);
  const detail = job.waiting?.reason ?? job.progress.message;
  const line = `${percent}% ${stateOf(job)}${detail ? `: ${detail}` : ''}`;
  return withBar ? `${bar(percent)} ${line}` : line;
}

/** The command with which a person moves the job on, if it waits for one. */
export function howToUnblock({ id, approval, waiting }: JobSummary): string | undefined {
  if (approval?.approver === 'user') return `To confirm it: skillbus jobs wait ${id} --yes`;
  if (approval) return `An operator runs: skillbus approvals grant ${approval.id}`;
  if (waiting?.for !== 'settlement') return undefined;
  const step = shellQuote(waiting.step ?? '');
  return `An operator finds out what happened, and runs: skillbus jobs settle ${id} ${step} done|retry|failed`;
}

export function describeJob(job: Job): string {
  const { id, skill, version, caller, user, steps, waiting, approval, reply } = job;
  const facts = fields({
    Job: id,
    Skill: `${skill} ${version}`,
    State: stateOf(job),
    Progress: job.ended_at ? undefined : `${percentOf(job)}% ${job.progress.message ?? ''}`.trim(),
    Reason: waiting?.reason,
    Error: reply && !reply.ok ? `${reply.error.code}: ${reply.error.message}` : job.error_code,
    Caller: caller.name,
    User: user,
    Started: job.created_at,
    Ended: job.ended_at,
    'Must end by': job.ended_at ? undefined : job.expires_at,
  });
  const timeline = table(steps.map((step) => stepRow(step, job))).join('\n');
  const output = reply?.ok ? JSON.stringify(reply.output, null, 2) : undefined;
  return [facts, timeline, approval?.summary, howToUnblock(job), output]
    .filter(Boolean)
    .join('\n\n');
}

function stepRow(step: JobStep, { created_at }: Job): string[] {
  const { id, kind, skill, state, started_at, ended_at, error, settled_by } = step;
  const notes = [
    error && `${error.code}: ${error.message}`,
    settled_by && `settled by ${settled_by.name}`,
  ];
  return [
    `+${elapsed(created_at, started_at)}`,
    id,
    skill ?? kind,
    state,
    ended_at ? elapsed(started_at, ended_at) : '',
    notes.filter(Boolean).join('; '),
  ];
}

const UNITS = [
  ['d', 86_400_000],
  ['h', 3_600_000],
  ['m', 60_000],
  ['s', 1000],
] as const;

function elapsed(from: string, to: string): string {
  const ms = Date.parse(to) - Date.parse(from);
  const unit = UNITS.find(([, size]) => ms >= size);
  return unit ? `${(ms / unit[1]).toFixed(1)}${unit[0]}` : `${ms}ms`;
}
