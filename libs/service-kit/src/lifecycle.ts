import { setMaxListeners } from 'node:events';
import { pause } from './time.js';

/** Gives the reason why the service should get no traffic, or nothing when it is ready. */
export type ReadinessCheck = () => string | undefined;

export class Lifecycle {
  private readonly checks: ReadinessCheck[] = [];
  private readonly stop = new AbortController();

  /** Aborted when shutdown begins, so that long polls and background loops end. */
  readonly stopping: AbortSignal = this.stop.signal;

  constructor() {
    // With 0, which also means no limit, undici's fetch throws on Node 20.
    setMaxListeners(Infinity, this.stopping);
    this.requireForReadiness(() => (this.stopping.aborted ? 'shutting down' : undefined));
  }

  requireForReadiness(check: ReadinessCheck): void {
    this.checks.push(check);
  }

  reasonsNotReady(): string[] {
    return this.checks.flatMap((check) => check() ?? []);
  }

  /** Repeats `work` until shutdown. Of several failures in a row, only the first is reported. */
  async repeat(
    intervalMs: number,
    work: () => Promise<void>,
    report?: (error: unknown) => void,
  ): Promise<void> {
    let failing = false;
    while (!this.stopping.aborted) {
      try {
        await work();
        failing = false;
      } catch (error) {
        if (!failing) report?.(error);
        failing = true;
      }
      await pause(intervalMs, this.stopping);
    }
  }

  beginShutdown(): void {
    this.stop.abort();
  }
}
