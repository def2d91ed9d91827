import type { Contract } from '#contract';
import type { Failed } from '../call/outcome.js';
import type { HandlerRecord } from '../runs/run-record.js';

/** A job may itself be what kills its executors. */
const MAX_LOSSES = 20;

/**
 * What follows a job's failed attempt: it waits for an executor that has room, runs again at once,
 * or has failed. `canMove` says that running it again is safe. Counts the failure in `handler`.
 */
export function nextAttempt(
  { error, ran, remedy, verdict }: Failed,
  handler: HandlerRecord,
  { canMove, retries }: Pick<Contract, 'retries'> & { canMove: boolean },
): 'wait' | 'again' | 'none' {
  if (ran === 'no' && (verdict === 'unreachable' || error.code === 'OVERLOADED')) return 'wait';
  if (remedy !== 'retry' || (ran !== 'no' && !canMove)) return 'none';
  if (verdict === 'lost') return ++handler.losses <= MAX_LOSSES ? 'again' : 'none';
  // A draining executor has handed it on.
  if (verdict === 'excused') return 'again';
  return ++handler.failures <= retries ? 'again' : 'none';
}
