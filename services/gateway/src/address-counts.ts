import ipaddr from 'ipaddr.js';
import { LRUCache } from 'lru-cache';

const WINDOW_MS = 60_000;

/** Counts requests by client address, in windows of a minute that begin with the first. */
export class AddressCounts {
  private readonly windows = new LRUCache<string, { count: number; endsAt: number }>({
    maxSize: 100_000,
    sizeCalculation: () => 1,
  });
  private lastFullWindowEndsAt = 0;

  constructor(private readonly perMinute: number) {}

  /** False nearly always, and then nobody's address needs to be worked out. */
  get isAnyFull(): boolean {
    return Date.now() < this.lastFullWindowEndsAt;
  }

  /** How long until this address may send again. It is 0 while it has room. */
  waitMs(address: string): number {
    const window = this.windows.get(networkOf(address));
    return window && window.count >= this.perMinute ? Math.max(0, window.endsAt - Date.now()) : 0;
  }

  add(address: string): void {
    const [network, now] = [networkOf(address), Date.now()];
    let window = this.windows.get(network);
    if (!window || window.endsAt <= now) {
      this.windows.set(network, (window = { count: 0, endsAt: now + WINDOW_MS }));
    }
    if (++window.count >= this.perMinute) {
      this.lastFullWindowEndsAt = Math.max(this.lastFullWindowEndsAt, window.endsAt);
    }
  }
}

/** One IPv6 client has a whole /64 to choose from. */
function networkOf(address: string): string {
  if (!ipaddr.isValid(address)) return address;
  const bytes = ipaddr.process(address).toByteArray();
  return bytes.slice(0, 8).join('.');
}
