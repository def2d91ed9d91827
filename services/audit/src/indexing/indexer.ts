import { EventEmitter } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import type { Counter } from 'prom-client';
import { auditPartitions, auditStreamOf, ensureAuditStream } from '#mesh-state';
import { BackgroundLoops, Logger, Metrics, ServiceConfig, Storage } from '#service-kit';
import { archivedThrough } from '../archive/archived.js';
import { Database } from '../database/database.js';
import { Incidents } from '../incidents/incidents.js';
import { Backlog, INDEX_CONSUMER } from '../stream/backlog.js';
import { WorkQueue } from '../stream/work-queue.js';
import { insertRecords } from './insert-records.js';
import { PreparedRecords } from './prepared-records.js';
import { type Batch, type ParsedRecord, readBatch } from './read-batch.js';
import { updateUnreadable, unreadableBatches } from './unreadable-batches.js';

/** A commit costs as much as a hundred records do, so a busy mesh makes few and large ones. */
const COMMIT_INTERVAL_MS = 100;
/**
 * A cluster syncs each acknowledgement. With thousands held, it cannot do so before they are due
 * again, and then spends its time redelivering the same batches.
 */
const MAX_HELD_BATCHES = 256;
const PARTITION_POLL_MS = 1000;
/** How much is parsed before requests get their turn. */
const BYTES_PER_TURN = 256 * 1024;

/** Moves records from the stream to the database. */
@Injectable()
export class Indexer implements OnModuleInit, OnModuleDestroy {
  /** Emits `indexed` after each commit by this replica. */
  readonly events = new EventEmitter<{ indexed: [] }>().setMaxListeners(0);

  private readonly indexed: Counter;
  private readonly unreadable: Counter;
  private lastBegun = -Infinity;
  private readonly running = new Map<number, Promise<void>>();

  constructor(
    private readonly database: Database,
    private readonly queue: WorkQueue,
    private readonly backlog: Backlog,
    private readonly incidents: Incidents,
    private readonly storage: Storage,
    private readonly config: ServiceConfig,
    private readonly loops: BackgroundLoops,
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
    this.workOn(0);
    this.loops.every(PARTITION_POLL_MS, 'looking for audit partitions', () => [
      auditPartitions(this.storage).then(
        (partitions) => partitions.forEach((partition) => this.workOn(partition)),
        // The work on the first partition reports a broker that is away.
        () => undefined,
      ),
    ]);
  }

  async onModuleDestroy(): Promise<void> {
    await Promise.all(this.running.values());
  }

  private workOn(partition: number): void {
    if (this.running.has(partition)) return;
    const work = this.queue.run({
      stream: auditStreamOf(partition),
      consumer: INDEX_CONSUMER,
      maxHeld: MAX_HELD_BATCHES,
      ensureStream: () => ensureAuditStream(this.storage, this.config, partition),
      gather: (full) =>
        this.backlog.linger(this.lastBegun + COMMIT_INTERVAL_MS - performance.now(), full),
      handle: (messages) => this.index(messages.map((message) => message.data)),
    });
    this.running.set(partition, work);
  }

  private async index(contents: Uint8Array[]): Promise<void> {
    this.lastBegun = performance.now();
    const prepared = new PreparedRecords();
    const batches: Batch[] = [];
    let parsed = 0;
    for (const content of contents) {
      batches.push(readBatch(content, (entry) => prepared.add(entry)));
      parsed += content.length;
      if (parsed < BYTES_PER_TURN) continue;
      parsed = 0;
      await nextTurn();
    }
    const faulty = batches.filter((batch) => batch.fault !== undefined);
    await this.commit(prepared, faulty);
    for (const { fault } of faulty) {
      this.unreadable.inc();
      this.logger.error({ fault }, 'An audit batch was set aside in the table audit_unreadable');
    }
  }

  /** This release may read what an earlier one set aside. */
  private async retryUnreadable(): Promise<void> {
    const archived = (await archivedThrough(this.database.writes)) ?? -1;
    for await (const content of unreadableBatches(this.database.writes)) {
      const entries: ParsedRecord[] = [];
      const batch = readBatch(content, (entry) => entries.push(entry));
      // What was readable all along may be archived by now, and must not come back at each start.
      const prepared = new PreparedRecords();
      for (const entry of entries) if (!batch.fault || entry.at > archived) prepared.add(entry);
      if (prepared.rows.length > 0) await this.commit(prepared, [batch]);
    }
  }

  private async commit(prepared: PreparedRecords, unreadable: Batch[]): Promise<void> {
    const added = await this.database.writes.transaction().execute(async (transaction) => {
      const { rows, observations } = await insertRecords(transaction, prepared);
      await this.incidents.observe(transaction, observations);
      for (const batch of unreadable) await updateUnreadable(transaction, batch);
      return rows.length;
    });
    this.indexed.inc(added);
    this.events.emit('indexed');
  }
}
