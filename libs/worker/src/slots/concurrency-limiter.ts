import type { EventEmitter } from 'node:events';
import { MEBIBYTE, type RunFailure, type RunRequest } from '#protocol';
import { failure, stoppedBeforeStart } from '../failure.js';
import { runAt } from '../timer.js';
import { FairQueue, type Party, type Queued } from './fair-queue.js';
import { ServiceTime } from './service-time.js';

export const MAX_QUEUED_BYTES = 16 * MEBIBYTE;

export interface Slot {
  status: 'admitted';
  /** Leaves the time so far, such as a cold start, out of the skill's service time. */
  restartClock(): void;
  /** For work that outlasts the call's answer: the slot stays taken until that work has ended. */
  holdUntil(workEnded: Promise<unknown>): void;
  release(): void;
}

export type Admission = Slot | RunFailure;

export type QueueEvents = Record<'queued' | 'dequeued', []>;

interface Waiter extends Queued {
  deadline: number;
  admit(admission: Admission): void;
}

/** One skill version's slots, and the queue for them, which its callers share fairly. */
export class ConcurrencyLimiter {
  private readonly waiters = new FairQueue<Waiter>();
  private readonly serviceTime = new ServiceTime();
  /** One caller's slow inputs say nothing of how long another's calls will take. */
  private readonly serviceTimeByCaller = new Map<string, ServiceTime>();
  /** One job's time says little of the next one's, so jobs are not timed and wait while they may. */
  private servesJobs = false;
  private running = 0;
  private queuedBytes = 0;

  constructor(
    private readonly concurrency: { limit: number; queue: number },
    private readonly events: Pick<EventEmitter<QueueEvents>, 'emit'>,
  ) {}

  get idle(): boolean {
    return this.running === 0;
  }

  /** A call leaves the queue when `stopped` is aborted. */
  enter(
    call: Party & Pick<RunRequest, 'deadline' | 'job'>,
    bytes: number,
    stopped?: AbortSignal,
  ): Admission | Promise<Admission> {
    const { limit, queue } = this.concurrency;
    const { deadline, caller, user } = call;
    const party = { caller, user };
    if (call.job) this.servesJobs = true;
    const remainingMs = deadline - Date.now();
    if (remainingMs <= 0) return failure('expired', 'no');
    if (stopped?.aborted) return stoppedBeforeStart(stopped);
    if (this.running < limit) return this.takeSlot(party);

    const waitMs = this.serviceTime.waitMs(this.waiters.placeFor(party), limit);
    if (remainingMs < waitMs + this.timeOf(party).neededAfterQueueMs()) {
      return this.overloaded(party);
    }
    // The queue is bounded in calls and in bytes. A call weighs the larger of its two shares.
    const queued = { party, weight: Math.max(bytes, Math.ceil(MAX_QUEUED_BYTES / (queue || 1))) };
    while (this.waiters.size >= queue || this.queuedBytes + bytes > MAX_QUEUED_BYTES) {
      const displaced = this.waiters.displacedBy(queued);
      if (!displaced) return this.overloaded(party);
      displaced.admit(this.overloaded(displaced.party));
    }
    return this.wait(queued, deadline, bytes, stopped);
  }

  private wait(
    { party, weight }: Queued,
    deadline: number,
    bytes: number,
    stopped?: AbortSignal,
  ): Promise<Admission> {
    return new Promise((resolve) => {
      const admit = (admission: Admission): void => {
        clearExpiry();
        stopped?.removeEventListener('abort', leave);
        this.waiters.delete(waiter);
        this.queuedBytes -= bytes;
        this.events.emit('dequeued');
        resolve(admission);
      };
      const waiter = { party, weight, deadline, admit };
      const clearExpiry = runAt(deadline, () => admit(failure('expired', 'no')));
      const leave = ({ target }: Event): void => admit(stoppedBeforeStart(target as AbortSignal));
      stopped?.addEventListener('abort', leave);
      this.waiters.add(waiter);
      this.queuedBytes += bytes;
      this.events.emit('queued');
    });
  }

  private takeSlot(party: Party): Slot {
    let startedAt = Date.now();
    let held: Promise<unknown> | undefined;
    this.running++;
    this.waiters.countStart(party);
    const free = (): void => {
      const heldMs = Date.now() - startedAt;
      this.running--;
      this.waiters.countEnd(party);
      if (!this.servesJobs) {
        this.serviceTime.record(heldMs);
        this.timeOf(party).record(heldMs);
      }
      this.admitNext();
    };
    return {
      status: 'admitted',
      restartClock: () => (startedAt = Date.now()),
      holdUntil: (workEnded) => void (held = workEnded),
      release: () => (held ? void held.then(free) : free()),
    };
  }

  private admitNext(): void {
    while (this.waiters.size > 0 && this.running < this.concurrency.limit) {
      const waiter = this.waiters.next;
      if (!waiter) return;
      const { party } = waiter;
      const remainingMs = waiter.deadline - Date.now();
      if (remainingMs <= 0) waiter.admit(failure('expired', 'no'));
      else if (remainingMs < this.timeOf(party).neededToStartMs()) {
        waiter.admit(this.overloaded(party));
      } else waiter.admit(this.takeSlot(party));
    }
  }

  private timeOf({ caller }: Party): ServiceTime {
    let time = this.serviceTimeByCaller.get(caller.id);
    if (!time) this.serviceTimeByCaller.set(caller.id, (time = new ServiceTime()));
    return time;
  }

  private overloaded(party: Party): RunFailure {
    const place = this.waiters.placeFor(party);
    const waitMs = Math.ceil(this.serviceTime.waitMs(place, this.concurrency.limit));
    return { ...failure('overloaded', 'no'), retry_after_ms: waitMs > 0 ? waitMs : undefined };
  }
}
