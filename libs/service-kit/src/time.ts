import { setTimeout as sleep } from 'node:timers/promises';

/** A timer that is set for longer fires at once. */
const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;

/** Waits for the time to pass or the signal to abort, whichever is first. Never rejects. */
export async function pause(ms: number, signal?: AbortSignal): Promise<void> {
  await sleep(ms, undefined, { signal }).catch(() => undefined);
}

/** The result of `work`, or undefined if it takes longer than `ms`. The work itself goes on. */
export function within<Result>(ms: number, work: Promise<Result>): Promise<Result | undefined> {
  if (ms > LONGEST_TIMEOUT_MS) return work;
  return new Promise((resolve, reject) => {
    const timer = setTimeout(resolve, Math.max(0, ms), undefined);
    const stopTimer = (): void => clearTimeout(timer);
    work.then(stopTimer, stopTimer);
    work.then(resolve, reject);
  });
}
