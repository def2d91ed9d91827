import pLimit, { type LimitFunction } from 'p-limit';

/** A queue for each key, which runs a fixed number of tasks at a time. An idle key takes no memory. */
export class KeyedQueues {
  private readonly queues = new Map<string, { limit: LimitFunction; tasks: number }>();

  constructor(private readonly concurrency: number) {}

  waiting(key: string): number {
    return this.queues.get(key)?.limit.pendingCount ?? 0;
  }

  async run<Result>(key: string, task: () => Promise<Result>): Promise<Result> {
    const queue = this.queues.get(key) ?? { limit: pLimit(this.concurrency), tasks: 0 };
    this.queues.set(key, queue);
    queue.tasks++;
    try {
      return await queue.limit(task);
    } finally {
      if (--queue.tasks === 0) this.queues.delete(key);
    }
  }
}
