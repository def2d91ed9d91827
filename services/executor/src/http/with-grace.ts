import { LATE_WRITE_GRACE_MS, type Run } from '#worker';

/** Runs `work` with a signal that is aborted at a read's deadline, or `graceMs` after a write's. */
export function withGrace<Result>(
  { request, deadline }: Run,
  work: (graced: AbortSignal) => Promise<Result>,
  graceMs = LATE_WRITE_GRACE_MS,
): Promise<Result> {
  if (request.skill.effect === 'read') return work(deadline.signal);
  const graced = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  deadline.onPass(() => {
    // The executor that goes on with the job learns its outcome.
    if (deadline.reason === 'handed_on') graced.abort();
    else timer = setTimeout(() => graced.abort(), graceMs).unref();
  });
  return work(graced.signal).finally(() => clearTimeout(timer));
}
