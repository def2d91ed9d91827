import { z } from 'zod';
import type { Json } from '#json';
import { type Job, JOB_STATES, type JobList, SETTLEMENTS } from '../jobs.js';
import { ROLES } from '../keys.js';
import { MAX_WAIT_MS } from '../limits.js';
import { integer, list, paging, text } from './fields.js';
import { operation, output } from './operation.js';

/** Who may use these depends on the job, so the handler decides and every role may ask. */
const common = { service: 'router', roles: ROLES, repeatable: true } as const;

const job = output<Job>('The job. Once it has ended, `reply` is the reply to its call.');

const id = z
  .uuid()
  .meta({ mustBe: 'the id of a job, as JOB_RUNNING gives it' })
  .describe('Which job.');

const own = z
  .boolean()
  .optional()
  .describe('Only a job of this very caller and end user. Set it if a model chose the id.');

export const JOBS = {
  'jobs.get': operation({
    ...common,
    summary: 'Get a job, or wait for it.',
    request: {
      id,
      own,
      wait_ms: integer(0, MAX_WAIT_MS).default(0).describe('How long to wait for the job to end.'),
      after: text()
        .optional()
        .describe('The `after` of the last reply. With it, any change ends the wait.'),
    },
    output: job,
  }),

  'jobs.list': operation({
    ...common,
    summary: "List a caller's own jobs, and those of an operator's domains.",
    request: {
      ...paging,
      states: list(z.enum(JOB_STATES), { min: 1, max: JOB_STATES.length })
        .optional()
        .describe('Only jobs in these states.'),
      skill: text().optional().describe('Only the jobs of this skill.'),
      needs_settling: z
        .boolean()
        .optional()
        .describe('Only jobs with a step whose outcome is unknown.'),
    },
    output: output<JobList>(
      '`{jobs, next?}`, the latest changed first. A page with `next` may be short.',
    ),
  }),

  'jobs.cancel': operation({
    ...common,
    summary: 'Ask a job to stop. A workflow undoes what it has done.',
    request: { id, own },
    output: job,
  }),

  'jobs.settle': operation({
    ...common,
    roles: ['publisher', 'approver'],
    summary: 'Say what became of a step whose outcome is unknown, so that its job can go on.',
    request: {
      id,
      step: text().describe("The step's id, as the job's `waiting.step` gives it."),
      outcome: z
        .enum(SETTLEMENTS)
        .describe(
          '`done` if it took effect. If it did not, `retry` runs it again, and `failed` does not.',
        ),
      output: z
        .custom<Json>()
        .meta({ mustBe: 'any JSON' })
        .optional()
        .describe("With `done`: the step's output, for later steps and its undo."),
    },
    output: job,
  }),
};
