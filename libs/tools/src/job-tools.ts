import { replyOf } from '#client';
import { localFailure } from '#client/delivery';
import type { Job, Reply } from '#protocol';
import { JOB_TOOLS } from '#tool-formats';
import { outcomeOf, type ToolOutcome } from './outcome.js';
import { type Context, ownTool } from './own-tool.js';

type Fields = Record<'job_id', string>;

export const OWN_JOB_TOOLS = [ownTool(JOB_TOOLS.check, check), ownTool(JOB_TOOLS.cancel, cancel)];

async function check({ job_id }: Fields, json: string, context: Context): Promise<ToolOutcome> {
  return outcomeOf(await follow(await find(job_id, context), context), json);
}

async function cancel(
  { job_id: id }: Fields,
  json: string,
  context: Context,
): Promise<ToolOutcome> {
  const { client, options } = context;
  const found = await find(id, context);
  const cancelled = found.ok ? await client.send('jobs.cancel', { id, own: true }, options) : found;
  return outcomeOf(await follow(cancelled, context), json);
}

/** A model chooses the id, so it gets only a job that this toolbox could have started. */
async function find(id: string, { client, skills, options }: Context): Promise<Reply<Job>> {
  const found = await client.send('jobs.get', { id, own: true }, options);
  const isOutside = found.ok
    ? !skills.includes({ name: found.output.skill, domain: found.output.domain })
    : ['NOT_FOUND', 'BAD_REQUEST'].includes(found.error.code);
  if (!isOutside) return found;
  return localFailure('NOT_FOUND', 'There is no such job. Use the job_id that JOB_RUNNING gave.');
}

async function follow(found: Reply<Job>, { client, skills, options }: Context): Promise<Reply> {
  if (!found.ok) return found;
  const job = client.job(found.output.id, options, { own: true, known: replyOf(found.output) });
  return skills.acknowledged(await job.wait(options), options);
}
