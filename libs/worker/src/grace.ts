import type { Run } from './run.js';

export const LATE_WRITE_GRACE_MS = 60_000;
const LATE_READ_GRACE_MS = 1000;
/** Time to save a last checkpoint, or to return what there is. */
const STOPPED_JOB_GRACE_MS = 3000;

/** How long a handler may go on after its signal was aborted. */
export function graceMsOf({ request, deadline }: Run): number {
  if (deadline.reason === 'handed_on') return STOPPED_JOB_GRACE_MS;
  if (request.skill.effect === 'write') return LATE_WRITE_GRACE_MS;
  return deadline.reason === 'cancelled' ? STOPPED_JOB_GRACE_MS : LATE_READ_GRACE_MS;
}
