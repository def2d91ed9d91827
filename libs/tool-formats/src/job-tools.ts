import { JOB_TOOL_NAMES } from '#contract';
import type { ToolSource } from './tools.js';

const input_schema = {
  type: 'object',
  properties: {
    job_id: { type: 'string', maxLength: 64, description: 'As JOB_RUNNING gave it.' },
  },
  required: ['job_id'],
  additionalProperties: false,
};

/** The tools with which a model follows a job that outlasts its call. */
export const JOB_TOOLS: Record<'check' | 'cancel', ToolSource> = {
  check: {
    name: JOB_TOOL_NAMES.check,
    description:
      'After JOB_RUNNING: wait a while for the job, and get its result or its progress. It starts nothing.',
    effect: 'read',
    input_schema,
  },
  cancel: {
    name: JOB_TOOL_NAMES.cancel,
    description:
      'Stop a job that is still running, if the user no longer wants it. Its steps are undone where they can be.',
    effect: 'write',
    idempotent: true,
    input_schema,
  },
};
