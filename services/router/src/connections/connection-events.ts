import { Injectable } from '@nestjs/common';
import { AdminTrail, type Author, meshAuthor } from '#mesh-state';
import type { AccountOwner } from '#protocol';
import { Metrics } from '#service-kit';
import { type RateQuota, SlidingWindows } from '../limits/sliding-windows.js';

/** Anyone can cause these. A sample shows that they do, and the metrics count all. */
const STRANGER_RECORDS: RateQuota = { id: 'strangers', scope: 'key', calls: 100, per_ms: 600_000 };

type RecordedEvent = 'connected' | 'refused' | 'revoked' | 'disconnected';

/** Counts what happens to accounts. What a person did or lost also goes in the audit trail. */
@Injectable()
export class ConnectionEvents {
  private readonly windows = new SlidingWindows();
  private readonly counter;

  constructor(
    metrics: Metrics,
    private readonly trail: AdminTrail,
  ) {
    this.counter = metrics.counter({
      name: 'skillbus_connection_events_total',
      help: "What happened to end users' accounts at each connection.",
      labelNames: ['connection', 'event'],
    });
  }

  count(connection: string, event: RecordedEvent | 'refreshed' | 'refresh_failed'): void {
    this.counter.inc({ connection, event });
  }

  record(
    author: Author,
    event: RecordedEvent,
    { connection, user, person, caller }: Partial<AccountOwner> & { connection: string },
    more: { account: string } | { reason: string },
  ): Promise<void> {
    this.count(connection, event);
    const user_verified = person === undefined ? undefined : true;
    const details = { connection, user, user_verified, claimed_by: caller?.name, ...more };
    return this.trail.record(author, { action: `connections.${event}`, details });
  }

  /** A browser brought a provider's answer, but no attempt that says whom it is for. */
  async recordStranger(connection: string): Promise<void> {
    if (this.windows.take([STRANGER_RECORDS], Date.now())) {
      this.count(connection, 'refused');
      return;
    }
    const more = { reason: 'another_browser' };
    await this.record(meshAuthor('connections'), 'refused', { connection }, more);
  }
}
