/** About 24.8 days. `setTimeout` takes any longer delay for 1 ms. */
const LONGEST_DELAY_MS = 2 ** 31 - 1;

/** Calls `action` at that time, however far off it is. Returns the function that stops the timer. */
export function runAt(epochMs: number, action: () => void): () => void {
  let timer: NodeJS.Timeout;
  const start = (): void => {
    const delayMs = epochMs - Date.now();
    timer =
      delayMs > LONGEST_DELAY_MS
        ? setTimeout(start, LONGEST_DELAY_MS)
        : setTimeout(action, delayMs);
  };
  start();
  return () => clearTimeout(timer);
}
