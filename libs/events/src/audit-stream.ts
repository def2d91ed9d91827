import { DiscardPolicy, JetStreamApiError, RetentionPolicy } from '@nats-io/jetstream';
import { type AuditRecord, MEBIBYTE } from '#protocol';
import { ConfigError, type ServiceConfig, type Storage, storedFormat } from '#runtime';

export const AUDIT_STREAM = 'SKILLBUS_AUDIT';
export const AUDIT_SUBJECT = 'mesh.audit.records';

/** Each message of the stream is one batch. */
export const AUDIT_BATCH_FORMAT = storedFormat<{ records: AuditRecord[] }>('An audit batch', 1);

const DEFAULT_BYTES = 1024 * MEBIBYTE;
const INSUFFICIENT_STORAGE = 10_047;

/** The stream holds what is not yet indexed. When it is full it refuses records and drops none. */
export async function ensureAuditStream(
  storage: Storage,
  { auditStreamBytes }: Pick<ServiceConfig, 'auditStreamBytes'>,
): Promise<void> {
  await storage.stream({
    name: AUDIT_STREAM,
    subjects: [AUDIT_SUBJECT],
    retention: RetentionPolicy.Workqueue,
    discard: DiscardPolicy.New,
    max_bytes: auditStreamBytes ?? DEFAULT_BYTES,
  });
}

/** Only the registry has the broker's permission for this, which would allow any other change too. */
export async function growAuditStream(
  storage: Storage,
  { auditStreamBytes }: Pick<ServiceConfig, 'auditStreamBytes'>,
): Promise<void> {
  if (auditStreamBytes === undefined) return;
  await ensureAuditStream(storage, { auditStreamBytes });
  if (await storage.setUp(AUDIT_STREAM, () => growTo(storage, auditStreamBytes))) return;
  throw new ConfigError(
    'The broker has no room for SKILLBUS_AUDIT_STREAM_BYTES. Lower it, or give JetStream more storage.',
  );
}

/** False if there is no room. It never shrinks: the broker would drop the records that do not fit. */
async function growTo(storage: Storage, bytes: number): Promise<boolean> {
  const { streams } = await storage.manager();
  const { max_bytes } = (await streams.info(AUDIT_STREAM)).config;
  const isUnlimited = max_bytes < 0;
  if (isUnlimited || max_bytes >= bytes) return true;
  try {
    await streams.update(AUDIT_STREAM, { max_bytes: bytes });
    return true;
  } catch (error) {
    if (error instanceof JetStreamApiError && error.code === INSUFFICIENT_STORAGE) return false;
    throw error;
  }
}
