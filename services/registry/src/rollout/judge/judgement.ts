import type { RolloutPolicy } from '#contract';
import type { Evidence } from '#protocol';

/** Weights are in percent. */
export type Plan =
  | { kind: 'steps'; weights: readonly number[]; hold_ms: number }
  | { kind: 'pinned'; weight: number };

export const DEFAULT_WEIGHTS: readonly number[] = [1, 5, 20, 100];
export const DEFAULT_HOLD_MS = 3_600_000;

export interface JudgeInput {
  /** Milliseconds since the epoch, as is `step_started_at`. */
  now: number;
  plan: Plan;
  /** An index into the plan's weights. A pinned weight is judged as a first step. */
  step: number;
  step_started_at: number;
  paused: boolean;
  /** From the canary's contract, as is `timeout_ms`. */
  policy?: RolloutPolicy;
  timeout_ms: number;
  /** Absent when the audit service did not answer. */
  evidence?: Evidence;
}

export type RollbackCause = 'fatal_error' | 'unhealthy' | 'declared_errors' | 'slow';

/**
 * - `no_evidence`: the audit service is down or behind.
 * - `too_few_calls`: nothing is wrong so far, but the canary has not proved itself.
 * - `outage`: the live version falls short too, so the canary is neither blamed nor passed.
 * - `in_doubt`: the canary is past a limit, but not yet beyond noise.
 * - `hold_time`: it has proved itself, and the step's time is not up.
 */
export type HoldCause =
  'no_evidence' | 'too_few_calls' | 'outage' | 'in_doubt' | 'hold_time' | 'paused' | 'pinned';

export type Decision =
  | { action: 'rollback'; cause: RollbackCause }
  | { action: 'hold'; cause: HoldCause }
  | { action: 'advance' | 'promote'; cause: 'passed' };

export type Judgement = Decision & {
  /** In plain words, with the figures that decided it. */
  reason: string;
  /** For the current step. Absent without evidence. */
  figures?: Figures;
  /** Present when the cause is `too_few_calls`. */
  shortfall?: Shortfall;
};

export interface Figures {
  floor_percent: number;
  canary: VersionFigures;
  live: VersionFigures;
}

export interface VersionFigures {
  calls: number;
  failed: number;
  declared_errors: number;
  /** Absent without calls. */
  health_percent?: number;
  /** Of the answered calls, and absent without any. Up to 5% high. */
  p95_ms?: number;
}

export interface Shortfall {
  /** How many more calls the canary needs, if none of them fails. */
  calls: number;
  /** How long they will take at the current rate. Absent when no calls are arriving. */
  wait_ms?: number;
}
