import { MEBIBYTE, type RunFailure } from '#protocol';
import { TransientSet } from '#transient';
import { failure } from '../failure.js';
import { ServiceTime } from './service-time.js';

export const MAX_QUEUED_BYTES = 16 * MEBIBYTE;

export interface Slot {
  status: 'admitted';
  /** Leaves the time so far, such as a cold start, out of the skill's service time. */
  restartClock(): void;
  release(): void;
}

export type Admission = Slot | RunFailure;

interface Waiter {
  deadline: number;
  admit(admission: Admission): void;
}

/** One skill version's slots, and the queue for them. */
export class Gate {
  private readonly waiters = new TransientSet<Waiter>();
  private readonly serviceTime = new ServiceTime();
  private running = 0;
  private queuedBytes = 0;

  constructor(
    private readonly concurrency: { limit: number; queue: number },
    private readonly depth: { inc(): void; dec(): void },
  ) {}

  get idle(): boolean {
    return this.running === 0;
  }

  enter(deadline: number, bytes: number): Admission | Promise<Admission> {
    const { limit, queue } = this.concurrency;
    const remainingMs = deadline - Date.now();
    if (remainingMs <= 0) return failure('expired', 'no');
    if (this.running < limit) return this.takeSlot();

    const place = this.waiters.size + 1;
    const full = place > queue || this.queuedBytes + bytes > MAX_QUEUED_BYTES;
    if (full || remainingMs < this.serviceTime.neededToQueueMs(place, limit)) {
      return this.overloaded();
    }
    return this.wait(deadline, bytes);
  }

  private wait(deadline: number, bytes: number): Promise<Admission> {
    return new Promise((resolve) => {
      const admit = (admission: Admission): void => {
        clearTimeout(expiry);
        this.waiters.delete(waiter);
        this.queuedBytes -= bytes;
        this.depth.dec();
        resolve(admission);
      };
      const waiter = { deadline, admit };
      const expiry = setTimeout(() => admit(failure('expired', 'no')), deadline - Date.now());
      this.waiters.add(waiter);
      this.queuedBytes += bytes;
      this.depth.inc();
    });
  }

  private takeSlot(): Slot {
    let startedAt = Date.now();
    this.running++;
    return {
      status: 'admitted',
      restartClock: () => {
        startedAt = Date.now();
      },
      release: () => {
        this.running--;
        this.serviceTime.record(Date.now() - startedAt);
        this.admitNext();
      },
    };
  }

  private admitNext(): void {
    for (let waiter = this.waiters.oldest; waiter; waiter = this.waiters.oldest) {
      if (this.running >= this.concurrency.limit) return;
      const remainingMs = waiter.deadline - Date.now();
      if (remainingMs <= 0) waiter.admit(failure('expired', 'no'));
      else if (remainingMs < this.serviceTime.neededToStartMs()) waiter.admit(this.overloaded());
      else waiter.admit(this.takeSlot());
    }
  }

  private overloaded(): RunFailure {
    const waitMs = Math.ceil(
      this.serviceTime.waitMs(this.waiters.size + 1, this.concurrency.limit),
    );
    return { ...failure('overloaded', 'no'), retry_after_ms: waitMs > 0 ? waitMs : undefined };
  }
}
