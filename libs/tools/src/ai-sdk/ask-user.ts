import { runningJobIn } from '#client';
import { isJsonObject } from '#json';
import { waitsForPerson } from '../job-text.js';
import { MAX_REPAIRS, type ToolOutcome, type ToolStatus } from '../outcome.js';

interface Step {
  content: readonly { type: string; output?: unknown; invalid?: boolean }[];
}

/**
 * A `prepareStep` that takes the tools away for the rest of the turn, so that the model speaks to
 * the user: when a required value is missing, a person must approve, or two repairs have failed.
 */
export function askUserWhenStuck({ steps }: { steps: readonly Step[] }): { toolChoice?: 'none' } {
  const statuses = steps.map(statusesIn);
  const needsPerson = statuses
    .flat()
    .some((status) => status === 'needs_user' || status === 'needs_approval');
  const tries = statuses.slice(-(MAX_REPAIRS + 1)).filter((step) => step.includes('invalid'));
  return needsPerson || tries.length > MAX_REPAIRS ? { toolChoice: 'none' } : {};
}

/** The SDK itself turns back a call that is not JSON, or that names no tool. */
function statusesIn({ content }: Step): ToolStatus[] {
  return content.flatMap(({ type, output, invalid }) => {
    if (invalid) return 'invalid';
    return type === 'tool-result' && isJsonObject(output) && 'reply' in output
      ? statusOf(output as unknown as ToolOutcome)
      : [];
  });
}

function statusOf({ status, reply }: ToolOutcome): ToolStatus {
  const job = status === 'running' ? runningJobIn(reply) : undefined;
  return job && waitsForPerson(job) ? 'needs_approval' : status;
}
