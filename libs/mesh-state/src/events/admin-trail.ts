import { Injectable } from '@nestjs/common';
import { v7 as uuid } from 'uuid';
import type { AdminRecord, Caller } from '#protocol';
import { Logger, within } from '#service-kit';
import { AuditLog } from './audit-log.js';

const RECORD_WAIT_MS = 5000;

/** Who performs an administrative action: a person's key, or a part of the mesh. */
export interface Author {
  caller: Caller;
  requestId: string;
}

export type AdminAction = Pick<AdminRecord, 'action' | 'skill' | 'version' | 'details'>;

/** The id has a colon, which no key's id or name can have, so nobody can impersonate the mesh. */
export function meshAuthor(part: string): Author {
  return { caller: { id: `mesh:${part}`, name: `mesh:${part}` }, requestId: uuid() };
}

@Injectable()
export class AdminTrail {
  constructor(
    private readonly auditLog: AuditLog,
    private readonly logger: Logger,
  ) {}

  /** The action succeeds even if its record must wait: a full audit stream must not block a revocation. */
  async record({ caller, requestId }: Author, action: AdminAction): Promise<void> {
    const record = { kind: 'admin' as const, request_id: requestId, caller, ...action };
    const stored = this.auditLog
      .append(record)
      .catch(() => this.logger.error({ record }, 'This act could not be put in the audit trail'));
    await within(RECORD_WAIT_MS, stored);
  }
}
