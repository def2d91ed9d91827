import { setTimeout as sleep } from 'node:timers/promises';
import { SkillbusError } from '#protocol';

const RETRY_MS = 1000;

/** For a long poll that failed. False, at once, if asking again would not help. */
export async function pauseAfter(error: unknown): Promise<boolean> {
  return error instanceof SkillbusError && error.body.retryable && sleep(RETRY_MS, true);
}
