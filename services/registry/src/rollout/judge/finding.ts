import type { Shortfall } from '#protocol';
import type { HoldCause, RollbackCause } from './judgement.js';

/** What one rule has against a canary. */
export type Finding = { reason: string } & (
  | { action: 'rollback'; cause: RollbackCause }
  | { action: 'hold'; cause: HoldCause; shortfall?: Shortfall }
);

export function rollback(cause: RollbackCause, reason: string): Finding {
  return { action: 'rollback', cause, reason };
}

export function hold(cause: HoldCause, reason: string): Finding {
  return { action: 'hold', cause, reason };
}
