import type { Job } from '#protocol';
import { jobStatusText } from '../job-text.js';
import type { ToolRequest } from './tool-request.js';

const INTERVAL_MS = 500;
/** MCP demands that progress grows with each notification, even while a job's does not. */
const LEAST_STEP = 0.001;

/**
 * Tells a client that asked for progress that the call is alive, so that it does not give up. `work`
 * gets a function to call when a job has changed.
 */
export async function withProgress<Result>(
  { params: { _meta }, notify }: ToolRequest,
  work: (onProgress?: (job: Job) => void) => Promise<Result>,
): Promise<Result> {
  const progressToken = _meta?.progressToken;
  if (progressToken === undefined) return work();

  const startedAt = performance.now();
  let progress = 0;
  let job: Job | undefined;
  const report = (): void => {
    // Of any other call the mesh knows only the seconds so far.
    const reached = job ? job.progress.fraction * 100 : (performance.now() - startedAt) / 1000;
    progress = Number(Math.max(reached, progress + LEAST_STEP).toFixed(3));
    const about = job
      ? { total: Math.max(100, progress), message: jobStatusText(job) }
      : { message: 'Still running.' };
    notify({ method: 'notifications/progress', params: { progressToken, progress, ...about } });
  };
  const timer = setInterval(report, INTERVAL_MS);
  try {
    return await work((changed) => {
      job = changed;
      report();
    });
  } finally {
    clearInterval(timer);
  }
}
