import { EventEmitter } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import type { Counter } from 'prom-client';
import { AUDIT_STREAM, ensureAuditStream } from '#events';
import { Logger, Metrics, ServiceConfig, Storage } from '#runtime';
import { archivedThrough } from '../archive/archived.js';
import { Database } from '../database/database.js';
import { Incidents } from '../incidents/incidents.js';
import { addToCounts } from '../statistics/counts.js';
import { WorkQueue } from '../work-queue.js';
import { INDEX_CONSUMER } from './backlog.js';
import { insertRecords } from './insert-records.js';
import { type Batch, readBatch } from './read-batch.js';
import { settleUnreadable, unreadableBatches } from './unreadable-batches.js';

/** Moves records from the stream to the database. */
@Injectable()
export class Indexer implements OnModuleInit, OnModuleDestroy {
  /** Emits `indexed` after each commit by this replica. */
  readonly events = new EventEmitter<{ indexed: [] }>().setMaxListeners(0);

  private readonly indexed: Counter;
  private readonly unreadable: Counter;
  private running?: Promise<void>;

  constructor(
    private readonly database: Database,
    private readonly queue: WorkQueue,
    private readonly incidents: Incidents,
    private readonly storage: Storage,
    private readonly config: ServiceConfig,
    private readonly logger: Logger,
    metrics: Metrics,
  ) {
    this.indexed = metrics.counter({
      name: 'skillbus_audit_records_indexed_total',
      help: 'Audit records added to the index.',
    });
    this.unreadable = metrics.counter({
      name: 'skillbus_audit_unreadable_batches_total',
      help: 'Batches of audit records that were set aside because they could not be read.',
    });
  }

  async onModuleInit(): Promise<void> {
    await ensureAuditStream(this.storage, this.config);
    await this.retryUnreadable();
    this.running = this.queue.run({
      stream: AUDIT_STREAM,
      consumer: INDEX_CONSUMER,
      maxHeld: 4096,
      ensureStream: () => ensureAuditStream(this.storage, this.config),
      handle: (messages) => this.index(messages.map((message) => message.data)),
    });
  }

  async onModuleDestroy(): Promise<void> {
    await this.running;
  }

  private async index(contents: Uint8Array[]): Promise<void> {
    const batches: Batch[] = [];
    for (const content of contents) {
      batches.push(readBatch(content));
      await nextTurn();
    }
    const faulty = batches.filter((batch) => batch.fault !== undefined);
    await this.commit(batches, faulty);
    for (const { fault } of faulty) {
      this.unreadable.inc();
      this.logger.error({ fault }, 'An audit batch was set aside in the table audit_unreadable');
    }
  }

  /** This release may read what an earlier one set aside. */
  private async retryUnreadable(): Promise<void> {
    const archived = (await archivedThrough(this.database.writes)) ?? -1;
    for await (const content of unreadableBatches(this.database.writes)) {
      const batch = readBatch(content);
      // What was readable all along may be archived by now, and must not come back at each start.
      const entries = batch.entries.filter(({ row }) => !batch.fault || row.at > archived);
      if (entries.length > 0) await this.commit([{ ...batch, entries }], [batch]);
    }
  }

  private async commit(batches: Batch[], toSettle: Batch[]): Promise<void> {
    const entries = batches.flatMap((batch) => batch.entries);
    const added = await this.database.writes.transaction().execute(async (transaction) => {
      const records = await insertRecords(transaction, entries);
      await addToCounts(transaction, records);
      await this.incidents.observe(transaction, records);
      for (const batch of toSettle) await settleUnreadable(transaction, batch);
      return records;
    });
    this.indexed.inc(added.length);
    this.events.emit('indexed');
  }
}
