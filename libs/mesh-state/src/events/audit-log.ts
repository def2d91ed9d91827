import { randomBytes } from 'node:crypto';
import { Injectable, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import { type AdminRecord, type CallRecord, MEBIBYTE, type SearchRecord } from '#protocol';
import { Logger, newId, ServiceConfig, Storage } from '#service-kit';
import type { Body } from '#transport';
import { encodeBatch, joinPayloads, type RecordPayloads } from './audit-batch.js';
import { AuditOutage } from './audit-outage.js';
import {
  AUDIT_STREAM,
  AUDIT_SUBJECT,
  auditPartitions,
  auditSubjectOf,
  ensureAuditStream,
} from './audit-stream.js';
import { GroupCommit } from './group-commit.js';
import { publishOnce } from './publish.js';

const LIMITS = { batchBytes: MEBIBYTE, backlogBytes: 64 * MEBIBYTE, batchesInFlight: 2 };

/** How soon a new partition gets its share. */
const PARTITIONS_KEPT_MS = 5000;

export interface NewCallRecord extends Omit<CallRecord, 'id' | 'at' | keyof RecordPayloads> {
  payloads: RecordPayloads;
}

export type NewRecord =
  NewCallRecord | Omit<SearchRecord, 'id' | 'at'> | Omit<AdminRecord, 'id' | 'at'>;

@Injectable()
export class AuditLog implements OnModuleInit, OnApplicationShutdown {
  private readonly batches = new GroupCommit((records) => this.store(records), LIMITS);
  private readonly outages = new AuditOutage((since) => this.gapRecorder(since));
  private readonly idPrefix = randomBytes(12).toString('base64url');
  private subjects = [AUDIT_SUBJECT];
  private subjectsAskedAt = 0;
  private batchesSent = 0;
  private idsMade = 0;

  constructor(
    private readonly storage: Storage,
    private readonly logger: Logger,
    private readonly config: ServiceConfig,
  ) {}

  async onModuleInit(): Promise<void> {
    await ensureAuditStream(this.storage, this.config);
    await this.storage.setUp(AUDIT_STREAM, () => this.findPartitions());
  }

  async onApplicationShutdown(): Promise<void> {
    this.outages.stop();
    await this.batches.settled();
  }

  /** Why records cannot be stored just now, if they cannot. */
  get outage(): string | undefined {
    return this.outages.cause;
  }

  /**
   * Resolves once the record is durable, which can take a minute during a broker outage. Give an `id`
   * to a record that may be appended again: the audit service keeps only the first.
   */
  append(record: NewRecord, id?: string): Promise<void> {
    return this.batches.add(this.encode(record, id));
  }

  private encode(record: NewRecord, id = this.nextId()): Buffer {
    const fields = JSON.stringify({ ...record, payloads: undefined }).slice(1);
    const json = `{"id":"${id}","at":"${new Date().toISOString()}",${fields}`;
    return joinPayloads(json, 'payloads' in record ? record.payloads : {});
  }

  /** These ids grant nothing, so they need only be unique. */
  private nextId(): string {
    return `${this.idPrefix}.${++this.idsMade}`;
  }

  /** Each batch starts at the next partition, which spreads the load however few routers there are. */
  private nextSubjects(): string[] {
    if (performance.now() - this.subjectsAskedAt > PARTITIONS_KEPT_MS) {
      // Those that are known go on working, since none is ever removed.
      this.findPartitions().catch(() => undefined);
    }
    const first = this.batchesSent++ % this.subjects.length;
    return [...this.subjects.slice(first), ...this.subjects.slice(0, first)];
  }

  private async findPartitions(): Promise<void> {
    this.subjectsAskedAt = performance.now();
    this.subjects = (await auditPartitions(this.storage)).map(auditSubjectOf);
  }

  private async store(records: Body[]): Promise<void> {
    const batch = { subjects: this.nextSubjects(), id: this.nextId(), body: encodeBatch(records) };
    try {
      await publishOnce(this.storage, batch, (error) =>
        this.outages.attemptFailed(batch.id, error),
      );
    } catch (error) {
      this.logger.error(`Could not store ${records.length} audit records: ${String(error)}`);
      this.outages.recordsLost();
      throw error;
    } finally {
      this.outages.batchEnded(batch.id);
    }
  }

  /** Refusals leave no record during an outage, so the trail says where it has a gap. */
  private gapRecorder(since: Date): () => Promise<void> {
    const details = { since: since.toISOString() };
    const record = { kind: 'admin', action: 'audit.gap', request_id: newId(), details } as const;
    return () => {
      const [subject = AUDIT_SUBJECT] = this.nextSubjects();
      return this.storage.append(subject, record.request_id, encodeBatch([this.encode(record)]));
    };
  }
}
