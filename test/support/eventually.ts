import { setTimeout as sleep } from 'node:timers/promises';

type Unmet = false | null | undefined;

export interface WaitOptions {
  timeoutMs?: number;
  intervalMs?: number;
}

/**
 * Asks until the condition gives something other than false, null or undefined, and returns that.
 * A condition that throws is unmet. One that only asserts must end with `return true`.
 */
export async function eventually<Value>(
  condition: () => Value | Unmet | Promise<Value | Unmet>,
  { timeoutMs = 30_000, intervalMs = 25 }: WaitOptions = {},
): Promise<Value> {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    let cause: unknown;
    try {
      const value = await condition();
      if (value !== false && value !== null && value !== undefined) return value;
    } catch (error) {
      cause = error;
    }
    if (Date.now() > deadline) {
      throw new Error(`Not met within ${timeoutMs} ms: ${condition.toString()}`, { cause });
    }
    await sleep(intervalMs);
  }
}
