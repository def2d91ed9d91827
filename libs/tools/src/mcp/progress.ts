import type { ToolRequest } from './tool-request.js';

const INTERVAL_MS = 500;

/** Tells a client that asked for progress that the call is alive, so that it does not give up. */
export async function withProgress<Result>(
  { params: { _meta }, notify }: ToolRequest,
  work: Promise<Result>,
): Promise<Result> {
  const progressToken = _meta?.progressToken;
  if (progressToken === undefined) return work;

  const startedAt = performance.now();
  const timer = setInterval(() => {
    // The seconds so far, with no total: the mesh does not know how far a skill has got.
    const progress = Math.round(performance.now() - startedAt) / 1000;
    const params = { progressToken, progress, message: 'Still running.' };
    notify({ method: 'notifications/progress', params });
  }, INTERVAL_MS);
  try {
    return await work;
  } finally {
    clearInterval(timer);
  }
}
