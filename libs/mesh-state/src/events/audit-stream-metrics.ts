import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import type { Gauge } from 'prom-client';
import { mapValues } from '#json';
import { Lifecycle, Metrics, Storage } from '#service-kit';
import { AUDIT_STREAM, auditStreamInfos, backlogOf } from './audit-stream.js';

const INTERVAL_MS = 1000;

/** Each is `skillbus_audit_<name>`. */
const GAUGES = {
  backlog_batches: 'Batches of audit records that wait to be indexed.',
  backlog_bytes: 'The size of the batches that wait to be indexed.',
  stream_limit_bytes: 'The backlog at which the audit stream is full and calls are refused.',
  lag_seconds: 'The age of the oldest batch that waits to be indexed, or 0.',
};

/** How full the audit stream is. Routers report it too, as it matters most with no audit service. */
@Injectable()
export class AuditStreamMetrics implements OnApplicationBootstrap {
  private readonly gauges: Record<keyof typeof GAUGES, Gauge>;

  constructor(
    private readonly storage: Storage,
    private readonly lifecycle: Lifecycle,
    metrics: Metrics,
  ) {
    this.gauges = mapValues(GAUGES, (help, name) =>
      metrics.gauge({ name: `skillbus_audit_${name}`, help }),
    );
  }

  /** The first figures are there before the first scrape, which would read a limit of 0 as full. */
  async onApplicationBootstrap(): Promise<void> {
    await this.storage.setUp(AUDIT_STREAM, () => this.measure());
    // While the broker is away the last figures stand, and nothing is added to the stream.
    void this.lifecycle.repeat(INTERVAL_MS, () => this.measure());
  }

  private async measure(): Promise<void> {
    const { batches, bytes, limitBytes, lagMs } = backlogOf(await auditStreamInfos(this.storage));
    this.gauges.backlog_batches.set(batches);
    this.gauges.backlog_bytes.set(bytes);
    this.gauges.stream_limit_bytes.set(limitBytes);
    this.gauges.lag_seconds.set(lagMs / 1000);
  }
}
