import { replyOf } from '#client';
import { type Job, runningJobIn, SkillbusError, unwrap } from '#protocol';
import { withImages } from '../attachments.js';
import { outcomeOf, type ToolOutcome } from '../outcome.js';
import type { Serving } from './serving.js';

/** Most clients give up on a request after 60 s, and so do many proxies. */
const DEFAULT_WAIT_MS = 45_000;

interface WaitOptions {
  /** When the request arrived. */
  since: number;
  waitMs?: number;
  signal: AbortSignal;
  onProgress?: (job: Job) => void;
}

/** If a job is under way, waits until it ends or needs a person, or the client is about to give up. */
export async function waitForJob(
  serving: Serving,
  outcome: ToolOutcome,
  { since, waitMs = serving.jobWaitMs ?? DEFAULT_WAIT_MS, signal, onProgress }: WaitOptions,
): Promise<ToolOutcome> {
  const job = runningJobIn(outcome.reply);
  if (!job) return outcome;
  const { client, stopping } = serving;
  const reply = await client.job(job.id, serving, { own: true, known: outcome.reply }).wait({
    waitMs: since + waitMs - Date.now(),
    waitForOperatorMs: 0,
    signal: stopping ? AbortSignal.any([signal, stopping]) : signal,
    onProgress,
  });
  return withImages(outcomeOf(reply, '{}', outcome.skill), client, serving);
}

/** Undefined if this caller and end user have no such job. */
export async function findJob(serving: Serving, id: string): Promise<Job | undefined> {
  const found = await serving.client.send('jobs.get', { id, own: true }, serving);
  return !found.ok && ['NOT_FOUND', 'BAD_REQUEST'].includes(found.error.code)
    ? undefined
    : unwrap(found);
}

/** The outcome that the call which started the job would have now. */
export async function outcomeOfJob(serving: Serving, job: Job): Promise<ToolOutcome> {
  const described = await serving.client.send('describe', { name: job.skill }, serving);
  if (!described.ok && described.error.retryable) throw new SkillbusError(described.error);
  const outcome = outcomeOf(replyOf(job), '{}', described.ok ? described.output : undefined);
  return withImages(outcome, serving.client, serving);
}
