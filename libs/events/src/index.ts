export { AuditLog, type NewRecord } from './audit-log.js';
export {
  AUDIT_BATCH_FORMAT,
  AUDIT_STREAM,
  AUDIT_SUBJECT,
  ensureAuditStream,
} from './audit-stream.js';
