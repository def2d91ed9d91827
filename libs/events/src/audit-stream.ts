import { DiscardPolicy, RetentionPolicy } from '@nats-io/jetstream';
import { type AuditRecord, MEBIBYTE } from '#protocol';
import { type Storage, storedFormat } from '#runtime';

export const AUDIT_STREAM = 'SKILLBUS_AUDIT';
export const AUDIT_SUBJECT = 'mesh.audit.records';

/** Each message of the stream is one batch. */
export const AUDIT_BATCH_FORMAT = storedFormat<{ records: AuditRecord[] }>('An audit batch', 1);

/** The stream holds what is not yet indexed. When it is full it refuses records and drops none. */
export function ensureAuditStream(storage: Storage): Promise<void> {
  return storage.stream({
    name: AUDIT_STREAM,
    subjects: [AUDIT_SUBJECT],
    retention: RetentionPolicy.Workqueue,
    discard: DiscardPolicy.New,
    max_bytes: 1024 * MEBIBYTE,
  });
}
