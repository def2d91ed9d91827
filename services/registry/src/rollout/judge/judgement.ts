import type { RolloutPolicy } from '#contract';
import type { Assessment, Evidence, RolloutPlan, Shortfall } from '#protocol';

export interface JudgeInput {
  /** Milliseconds since the epoch, as is `step_started_at`. */
  now: number;
  plan: RolloutPlan;
  /** An index into the plan's steps. A pinned weight is judged as a first step. */
  step: number;
  step_started_at: number;
  paused: boolean;
  /** From the canary's contract, as is `timeout_ms`. */
  policy?: RolloutPolicy;
  timeout_ms: number;
  /** Absent when the audit service did not answer. */
  evidence?: Evidence;
}

type RollbackCause = 'fatal_error' | 'unhealthy' | 'declared_errors' | 'slow';

/**
 * - `no_evidence`: the audit service is down or behind.
 * - `too_few_calls`: nothing is wrong so far, but the canary has not proved itself.
 * - `outage`: the live version falls short too, so the canary is neither blamed nor passed.
 * - `in_doubt`: the canary is past a limit, but not yet beyond noise.
 * - `hold_time`: it has proved itself, and the step's time is not up.
 */
type HoldCause =
  'no_evidence' | 'too_few_calls' | 'outage' | 'in_doubt' | 'hold_time' | 'paused' | 'pinned';

type Outcome =
  | { action: 'rollback'; cause: RollbackCause }
  | { action: 'hold'; cause: HoldCause }
  | { action: 'advance' | 'promote'; cause: 'passed' };

export type Judgement = Outcome & Assessment;

/** Why one rule would hold a canary or roll it back. */
export type Finding = {
  reason: string;
  /** The start of the window that the reason counts. Default: the step's. */
  since?: string;
} & (
  | { action: 'rollback'; cause: RollbackCause }
  | { action: 'hold'; cause: HoldCause; shortfall?: Shortfall }
);

export function rollback(cause: RollbackCause, reason: string, since?: string): Finding {
  return { action: 'rollback', cause, reason, since };
}

export function hold(cause: HoldCause, reason: string, since?: string): Finding {
  return { action: 'hold', cause, reason, since };
}
