import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import type { Counter } from 'prom-client';
import { BackgroundLoops, Lifecycle, Logger, Metrics, Outbound } from '#service-kit';
import { AuditConfig } from '../audit.config.js';
import { Database } from '../database/database.js';
import { DAY, HOUR, MINUTE, slotOf } from '../statistics/slots.js';
import { README } from './archive-file.js';
import { moveOldest } from './move-records.js';
import { openStore } from './open-store.js';
import { type ArchiveStore, putAndVerify } from './store.js';

/** Moves records past their retention to the archive. Without an archive they stay in the index. */
@Injectable()
export class Archiver implements OnApplicationBootstrap {
  private readonly archived: Counter;
  private readonly failures: Counter;
  private storeIsProven = false;

  constructor(
    private readonly database: Database,
    private readonly config: AuditConfig,
    private readonly loops: BackgroundLoops,
    private readonly lifecycle: Lifecycle,
    private readonly logger: Logger,
    private readonly outbound: Outbound,
    metrics: Metrics,
  ) {
    this.archived = metrics.counter({
      name: 'skillbus_audit_records_archived_total',
      help: 'Audit records moved from the index to the archive.',
    });
    this.failures = metrics.counter({
      name: 'skillbus_audit_archive_failures_total',
      help: 'Rounds of archiving that failed and left their records in the index.',
    });
  }

  onApplicationBootstrap(): void {
    const store = openStore(this.config, this.outbound, this.lifecycle.stopping);
    if (!store) {
      this.logger.info('SKILLBUS_AUDIT_ARCHIVE is not set, so every record stays in the database');
      return;
    }
    this.loops.every(MINUTE, 'moving records to SKILLBUS_AUDIT_ARCHIVE', () => [
      this.moveDue(store).catch((error: unknown) => {
        if (this.lifecycle.stopping.aborted) return;
        this.failures.inc();
        throw error;
      }),
    ]);
  }

  private async moveDue(store: ArchiveStore): Promise<void> {
    // A wrong setting should show today, and not when the first record is due in a month.
    if (!this.storeIsProven) await putAndVerify(store, 'README.txt', Buffer.from(README));
    this.storeIsProven = true;

    // By whole hours, so that a quiet mesh does not get a tiny file for every round.
    const cutoff = slotOf(Date.now() - this.config.auditRetentionDays * DAY, HOUR);
    while (!this.lifecycle.stopping.aborted) {
      const moved = await moveOldest(this.database.writes, store, cutoff);
      if (moved === 0) return;
      this.archived.inc(moved);
    }
  }
}
