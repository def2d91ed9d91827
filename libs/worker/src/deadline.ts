import { runAt } from './timer.js';

/** Why a run must stop: its time is up, its caller has cancelled it, or another executor will go on. */
export type StopReason = 'timed_out' | 'cancelled' | 'handed_on';

/** A call's deadline. An `AbortSignal` costs more than a quick run, so it is made on demand. */
export class Deadline {
  /** Set once it has passed. */
  reason?: StopReason;
  /** Stops the timer. */
  readonly clear: () => void;
  private readonly listeners: (() => void)[] = [];
  private controller?: AbortController;

  constructor(epochMs: number) {
    this.clear = runAt(epochMs, () => this.pass());
  }

  get hasPassed(): boolean {
    return this.reason !== undefined;
  }

  get signal(): AbortSignal {
    this.controller ??= new AbortController();
    if (this.hasPassed) this.controller.abort();
    return this.controller.signal;
  }

  /** The listener is not called for a deadline that has passed already. */
  onPass(listener: () => void): void {
    this.listeners.push(listener);
  }

  /** The result of `work`, or undefined if the deadline passes first. The work itself goes on. */
  race<Result>(work: Promise<Result>): Promise<Result | undefined> {
    return new Promise((resolve, reject) => {
      if (this.hasPassed) resolve(undefined);
      this.onPass(() => resolve(undefined));
      work.then(resolve, reject);
    });
  }

  /** Also called early, for a read that nobody waits for any more and for a job that is stopped. */
  pass(reason: StopReason = 'timed_out'): void {
    if (this.hasPassed) return;
    this.reason = reason;
    this.controller?.abort();
    for (const listener of this.listeners) listener();
  }
}
