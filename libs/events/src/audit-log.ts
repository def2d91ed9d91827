import { Injectable, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import { v7 as uuid } from 'uuid';
import { type AdminRecord, type CallRecord, MEBIBYTE, type SearchRecord } from '#protocol';
import { Logger, ServiceConfig, Storage } from '#runtime';
import { AUDIT_BATCH_FORMAT, AUDIT_SUBJECT, ensureAuditStream } from './audit-stream.js';
import { GroupCommit } from './group-commit.js';
import { publishOnce } from './publish.js';

const LIMITS = { batchBytes: MEBIBYTE, backlogBytes: 64 * MEBIBYTE, batchesInFlight: 2 };

export type NewRecord =
  Omit<CallRecord, 'id' | 'at'> | Omit<SearchRecord, 'id' | 'at'> | Omit<AdminRecord, 'id' | 'at'>;

@Injectable()
export class AuditLog implements OnModuleInit, OnApplicationShutdown {
  private readonly batches = new GroupCommit((records) => this.store(records), LIMITS);

  constructor(
    private readonly storage: Storage,
    private readonly logger: Logger,
    private readonly config: ServiceConfig,
  ) {}

  async onModuleInit(): Promise<void> {
    await ensureAuditStream(this.storage, this.config);
  }

  async onApplicationShutdown(): Promise<void> {
    await this.batches.settled();
  }

  /** Resolves once the record is durable, which can take a minute during a broker outage. */
  append(record: NewRecord): Promise<void> {
    return this.batches.add(
      JSON.stringify({ id: uuid(), at: new Date().toISOString(), ...record }),
    );
  }

  private async store(records: string[]): Promise<void> {
    // The records are text already, so they are spliced into an empty batch, not encoded again.
    const batch = AUDIT_BATCH_FORMAT.encode({ records: [] }).replace(
      '[]',
      () => `[${records.join(',')}]`,
    );
    try {
      await publishOnce(this.storage, { subject: AUDIT_SUBJECT, id: uuid(), body: batch });
    } catch (error) {
      this.logger.error(`Could not store ${records.length} audit records: ${String(error)}`);
      throw error;
    }
  }
}
