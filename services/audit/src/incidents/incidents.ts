import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { Notices } from '#mesh-state';
import { Lifecycle, Logger, within } from '#service-kit';
import { AuditConfig } from '../audit.config.js';
import { Database } from '../database/database.js';
import type { Connection } from '../database/schema.js';
import { Backlog } from '../stream/backlog.js';
import { drainOutbox, loadHealth, updateHealth } from './health-store.js';
import { type IncidentPolicy, observe, closeIfRecovered } from './health.js';
import type { Observation } from './observation.js';

const ROUND_MS = 500;
const CATCH_UP_MS = 1000;
const LAST_ROUND_MS = 2000;

/** Opens incidents as records are indexed, ends them as time passes, and sends their notices. */
@Injectable()
export class Incidents implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly policy: IncidentPolicy;
  private running = Promise.resolve();

  constructor(
    private readonly database: Database,
    private readonly backlog: Backlog,
    private readonly notices: Notices,
    private readonly lifecycle: Lifecycle,
    private readonly logger: Logger,
    config: AuditConfig,
  ) {
    this.policy = { failures: config.incidentFailures, recoveryMs: config.incidentRecoveryMs };
  }

  onApplicationBootstrap(): void {
    const round = async (): Promise<void> => {
      await this.endIncidents();
      await drainOutbox(this.database.writes, (notice) => this.notices.send(notice));
    };
    this.running = this.lifecycle.repeat(ROUND_MS, round, (error) =>
      this.logger.warn(`Notices of incidents are held up: ${String(error)}`),
    );
  }

  /** A round that waits for an absent broker may be left: its notices stay in the outbox. */
  async onModuleDestroy(): Promise<void> {
    await within(LAST_ROUND_MS, this.running);
  }

  /** Part of the transaction that adds these calls' records, so that each counts exactly once. */
  async observe(transaction: Connection, calls: Observation[]): Promise<void> {
    await updateHealth(transaction, calls, (health, call) => observe(health, call, this.policy));
  }

  private async endIncidents(): Promise<void> {
    const now = Date.now();
    const due = [...(await loadHealth(this.database.lookups))]
      .filter(([skill, health]) => closeIfRecovered(skill, health, now, this.policy).notice)
      .map(([skill]) => ({ skill }));
    // An index that is behind looks just like a quiet time.
    if (due.length === 0 || !(await this.backlog.catchUp(CATCH_UP_MS))) return;
    await this.database.writes
      .transaction()
      .execute((transaction) =>
        updateHealth(transaction, due, (health, { skill }) =>
          closeIfRecovered(skill, health, now, this.policy),
        ),
      );
  }
}
