import type { Contract } from '#contract';

const FIRST_DELAY_MS = 100;
const LONGEST_DELAY_MS = 2000;
/** An upstream that asks for longer than this, and than an attempt takes, is left to the caller. */
const LONGEST_RETRY_AFTER_MS = 5000;

type Timing = Pick<Contract, 'timeout_ms' | 'retries'>;

/** How long to wait before a retry, counted from 0; undefined if the wait is too long to make. */
export function delayBeforeRetry(
  contract: Timing,
  retry: number,
  retryAfterMs = 0,
  random = Math.random,
): number | undefined {
  if (retryAfterMs > Math.max(LONGEST_RETRY_AFTER_MS, contract.timeout_ms)) return undefined;
  // The jitter keeps calls that failed together from coming back together.
  return retryAfterMs + (ceilingOf(retry) * (1 + random())) / 2;
}

/** The time that all attempts and the waits between them can take, unless an upstream asks for more. */
export function longestAttempts({ timeout_ms, retries }: Timing): number {
  return timeout_ms + retries * (timeout_ms + ceilingOf(retries));
}

function ceilingOf(retry: number): number {
  return Math.min(LONGEST_DELAY_MS, FIRST_DELAY_MS * 2 ** retry);
}
