interface Held {
  caller: string;
  bytes: number;
  /** In epoch milliseconds. */
  until: number;
}

/** What each caller holds in entries that are kept for days, which is too long to count by guess. */
export class HeldBytes {
  private readonly entries = new Map<string, Held>();
  private readonly totals = new Map<string, number>();

  of(caller: string): number {
    return this.totals.get(caller) ?? 0;
  }

  set(id: string, held: Held): void {
    this.delete(id);
    this.entries.set(id, held);
    this.totals.set(held.caller, this.of(held.caller) + held.bytes);
  }

  delete(id: string): void {
    const held = this.entries.get(id);
    if (!held) return;
    this.entries.delete(id);
    const left = this.of(held.caller) - held.bytes;
    if (left > 0) this.totals.set(held.caller, left);
    else this.totals.delete(held.caller);
  }

  /** Forgets what the broker has dropped by that time. */
  expire(now: number): void {
    for (const [id, { until }] of this.entries) if (until <= now) this.delete(id);
  }
}
