/** Runs `work` with a signal that is aborted `graceMs` after the given one. */
export async function withGrace<Result>(
  signal: AbortSignal,
  graceMs: number,
  work: (graced: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const graced = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  const startGrace = (): void => {
    timer = setTimeout(() => graced.abort(), graceMs);
  };
  signal.addEventListener('abort', startGrace);
  try {
    return await work(graced.signal);
  } finally {
    signal.removeEventListener('abort', startGrace);
    clearTimeout(timer);
  }
}

/** Stops waiting, with undefined, when the signal is aborted. The work itself goes on. */
export function unlessAborted<Result>(
  signal: AbortSignal,
  work: Promise<Result>,
): Promise<Result | undefined> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => resolve(undefined);
    if (signal.aborted) giveUp();
    signal.addEventListener('abort', giveUp);
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', giveUp));
  });
}
