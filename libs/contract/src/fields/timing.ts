import type { Contract, Step } from '../contract.js';
import { KINDS } from '../kinds.js';
import { misspellingOf } from '../nearest-names.js';
import { stepsOf } from '../pipeline/called-skills.js';
import type { Entry } from '../reading/entry.js';
import { MAX_DURATION_MS, readDuration, readInteger } from '../reading/values.js';
import type { Fields, SkillReader } from './field.js';
import { duration, integer, MAX_TIMEOUT_MS } from './value-types.js';

const CALL_TIMEOUT_MS = 10_000;
const PIPELINE_TIMEOUT_MS = 60_000;
const JOB_TIMEOUT_MS = 3_600_000;

/** Keys that suppose a caller who waits for the answer, and why a job cannot have them. */
const NOT_FOR_JOBS = {
  cache: 'Each job runs anew. To get the result of an earlier one, resend its Idempotency-Key.',
  total_timeout_ms: "`timeout_ms` is already the job's whole time.",
  fallback: 'A job waits for what is unavailable, and otherwise ends with its own error.',
};

export const MODE: Fields['mode'] = {
  description:
    'Write `job` for work that may outlast a request. A [job](jobs.md) is stored, shows its progress and can be cancelled.',
  isCommon: true,
  schema: { examples: ['job'] },
  read: readMode,
  change: {
    area: 'behaviour',
    breaks: ({ after }) =>
      after.mode === 'job'
        ? 'callers may get JOB_RUNNING in place of the result'
        : 'callers will have no job to follow or cancel',
  },
};

export const TIMEOUT: Fields['timeout_ms'] = {
  description:
    'The time limit for each attempt, of up to an hour. For a job it is the whole time, of up to 30 days. Write milliseconds, or a time with its unit, such as `48h`.',
  defaultText:
    '`10000`; `60000` for a pipeline; for a job, an hour plus the time of its `approve` and `sleep` steps',
  wrongNames: ['timeout'],
  schema: { anyOf: [integer(1, MAX_DURATION_MS).schema, duration.schema] },
  read: (entry, skill) => (skill.get('mode') ? readJobTimeout : readCallTimeout)(entry, skill),
  change: { area: 'behaviour' },
};

function readMode(entry: Entry, skill: SkillReader): Contract['mode'] {
  const { executable, canBeJob } = KINDS[skill.get('implementation').kind];
  // Instructions may have been written for another tool, which has its own modes.
  if (!entry.given || !executable) return undefined;
  if (entry.value !== 'job') {
    const isTypo = typeof entry.value === 'string' && misspellingOf(entry.value, ['job']);
    if (isTypo) entry.error('is not a mode. Did you mean `job`?');
    else entry.warn('has no effect unless it is `job`. Move it under `metadata:` to keep it.');
    return undefined;
  }
  if (!canBeJob) {
    entry.refuse(
      'cannot make an HTTP request a job. Call this skill from a pipeline that has `mode: job`.',
    );
    return undefined;
  }
  for (const [key, reason] of Object.entries(NOT_FOR_JOBS)) {
    const other = skill.front.get(key);
    if (other.given && other.value !== false) other.refuse(`is not for a job. ${reason}`);
  }
  return 'job';
}

function readCallTimeout(entry: Entry, skill: SkillReader): number {
  const { composite, canBeJob } = KINDS[skill.get('implementation').kind];
  const usual = composite ? PIPELINE_TIMEOUT_MS : CALL_TIMEOUT_MS;
  const written = readTime(entry, canBeJob ? MAX_DURATION_MS : MAX_TIMEOUT_MS);
  if (written === undefined || written <= MAX_TIMEOUT_MS) return written ?? usual;
  entry.refuse(`is over an hour. Shorten it${canBeJob ? ', or add `mode: job`' : ''}.`);
  return usual;
}

function readJobTimeout(entry: Entry, skill: SkillReader): number {
  const steps = stepsOf({ implementation: skill.get('implementation') });
  const waits = steps.reduce((sum, step) => sum + waitOf(step), 0);
  const timeout = readTime(entry, MAX_DURATION_MS);
  if (timeout !== undefined && timeout <= waits) {
    entry.warn(
      'is no longer than the `approve` and `sleep` steps may take, so the job could run out of time while it waits. Raise it, or remove it.',
    );
  }
  return timeout ?? Math.min(JOB_TIMEOUT_MS + waits, MAX_DURATION_MS);
}

function readTime(entry: Entry, mostMs: number): number | undefined {
  const hasUnit = typeof entry.value === 'string' && /\D/.test(entry.value);
  return hasUnit ? readDuration(entry) : readInteger(entry, 1, mostMs);
}

function waitOf(step: Step): number {
  if ('skill' in step) return 0;
  return 'approve' in step ? step.approve.expires_ms : step.sleep_ms;
}
