import type { JsonObject } from '#json';
import { DEFAULT_JOB_WAIT_MS, HEADERS, JOB_STATES, MAX_TIMEOUT_MS, MAX_WAIT_MS } from '#protocol';
import { JOB_TOOLS } from './job-tools.js';

const ID = { type: 'string', format: 'uuid', description: 'As JOB_RUNNING gave it, in error.job.' };

export const JOB = {
  type: 'object',
  required: ['id', 'skill', 'state', 'progress'],
  properties: {
    id: ID,
    skill: { type: 'string' },
    state: { enum: [...JOB_STATES] },
    progress: {
      type: 'object',
      required: ['fraction'],
      properties: {
        fraction: { type: 'number', minimum: 0, maximum: 1 },
        message: { type: 'string' },
      },
    },
    approval: { type: 'object', description: 'What a person must grant before it goes on.' },
    reply: { type: 'object', description: 'Once it has ended: the reply to its call.' },
  },
};

export const WAIT_MS = {
  name: HEADERS.waitMs,
  in: 'header',
  description: 'How long to wait for the job to end before the reply is JOB_RUNNING.',
  schema: { type: 'integer', minimum: 0, maximum: MAX_TIMEOUT_MS, default: DEFAULT_JOB_WAIT_MS },
};

/** The fields that the error of a workflow adds. */
export const UNDOING: JsonObject = {
  undone: { type: 'array', items: { type: 'string' }, description: 'The steps that were undone.' },
  not_undone: {
    type: 'array',
    items: { type: 'object', properties: { step: { type: 'string' }, reason: { type: 'string' } } },
    description: 'The steps that still have their effect.',
  },
};

export const JOB_OPERATIONS = [
  {
    address: 'jobs.get',
    operationId: JOB_TOOLS.check.name,
    description: 'Get a job, or wait for it. It has a result only once it has a reply.',
    request: requestOf({ wait_ms: { type: 'integer', minimum: 0, maximum: MAX_WAIT_MS } }),
  },
  {
    address: 'jobs.cancel',
    operationId: JOB_TOOLS.cancel.name,
    description: JOB_TOOLS.cancel.description,
    request: requestOf({}),
  },
] as const;

function requestOf(optional: JsonObject): JsonObject {
  return { type: 'object', required: ['id'], properties: { id: ID, ...optional } };
}
