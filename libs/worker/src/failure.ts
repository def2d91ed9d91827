import type { RunFailure, RunFailureReason } from '#protocol';
import type { StopReason } from './deadline.js';

/** Callers see these, so they are fixed texts that quote nothing from a handler. */
const MESSAGES = {
  overloaded: 'The skill has more calls than it can finish in time.',
  expired: 'The deadline passed before the skill could start.',
  cannot_start: 'The skill cannot start. An operator can find the cause under this request id.',
  threw: 'The skill failed with an error that its contract does not declare.',
  crashed: "The skill's process ended during the call.",
  timed_out: 'The skill did not finish in time.',
  cancelled: 'The job was cancelled.',
  handed_on: "The job's executor has stopped it.",
  output_not_json: "The skill's output is not JSON.",
} satisfies Partial<Record<RunFailureReason, string>>;

export function failure(
  reason: keyof typeof MESSAGES,
  ran: RunFailure['ran'],
  diagnosis?: string,
): RunFailure {
  return { status: 'failed', reason, ran, message: MESSAGES[reason], diagnosis };
}

/** `stopped` is an attempt's signal. */
export function stoppedBeforeStart(stopped: AbortSignal): RunFailure {
  const reason = stopped.reason as StopReason;
  return failure(reason === 'timed_out' ? 'expired' : reason, 'no');
}
