import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import type { ParsedRequest } from '#protocol';
import { BackgroundLoops, Lifecycle, Metrics } from '#service-kit';
import { type Access, mayChange } from './access.js';
import { AttachmentConfig } from './attachment.config.js';
import { noSuchAttachment } from './messages.js';
import { Contents } from './store/contents.js';
import type { AttachmentRecord } from './store/record.js';
import { Records } from './store/records.js';

const SWEEP_INTERVAL_MS = 10 * 60 * 1000;

/** Deletes attachments on request, and sweeps away those that have expired and broken uploads. */
@Injectable()
export class Removals implements OnApplicationBootstrap {
  private readonly expired;

  constructor(
    private readonly records: Records,
    private readonly contents: Contents,
    private readonly config: AttachmentConfig,
    private readonly loops: BackgroundLoops,
    private readonly lifecycle: Lifecycle,
    metrics: Metrics,
  ) {
    this.expired = metrics.counter({
      name: 'skillbus_attachments_expired_total',
      help: 'Attachments (`ready`) and broken uploads (`uploading`) that were removed on expiry.',
      labelNames: ['state'],
    });
  }

  /** Every router sweeps. Each step may be done twice, or be cut short and done by the next sweep. */
  onApplicationBootstrap(): void {
    const intervalMs = Math.min(SWEEP_INTERVAL_MS, this.config.attachmentTtlMs);
    this.loops.every(intervalMs, 'removing expired attachments', () => [this.sweep()]);
  }

  async delete(access: Access, request: ParsedRequest<'attachments.delete'>): Promise<null> {
    const record = await this.records.get(request.attachment_id);
    if (!record || !mayChange(access, record)) throw noSuchAttachment(request.attachment_id);
    const deleted = await this.records.update(record, (now) => now && { ...now, state: 'deleted' });
    await this.contents.delete(deleted ?? record);
    return null;
  }

  private async sweep(): Promise<void> {
    for await (const record of this.records.all()) {
      if (this.lifecycle.stopping.aborted) return;
      if (hasExpired(record)) await this.expire(record);
    }
  }

  private async expire(record: AttachmentRecord): Promise<void> {
    // First the mark, after which no call can extend its life.
    const marked = await this.records.update(record, (now) =>
      now && hasExpired(now) && now.state !== 'deleted' ? { ...now, state: 'deleted' } : now,
    );
    if (marked?.state !== 'deleted') return;
    await this.contents.delete(marked);
    await this.records.update(marked, () => undefined);
    if (record.state !== 'deleted') this.expired.inc({ state: record.state });
  }
}

function hasExpired({ expires_at }: AttachmentRecord): boolean {
  return expires_at <= Date.now();
}
