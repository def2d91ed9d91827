/** What `work` gives, or undefined as soon as one of the signals aborts. */
export async function untilAborted<Result>(
  work: Promise<Result>,
  ...signals: (AbortSignal | undefined)[]
): Promise<Result | undefined> {
  const done = new AbortController();
  const aborted = new Promise<undefined>((resolve) => {
    for (const signal of signals) {
      if (signal?.aborted) resolve(undefined);
      signal?.addEventListener('abort', () => resolve(undefined), { signal: done.signal });
    }
  });
  try {
    return await Promise.race([work, aborted]);
  } finally {
    done.abort();
  }
}
