export * from './addresses.js';
export * from './approvals.js';
export * from './attachments.js';
export * from './audit.js';
export * from './backup.js';
export * from './broker-names.js';
export * from './calls.js';
export * from './connections.js';
export type * from './drafts.js';
export * from './end-user.js';
export * from './errors.js';
export * from './evidence.js';
export * from './execution.js';
export type * from './fleet.js';
export * from './followed-attempts.js';
export * from './generate-key.js';
export * from './guards.js';
export * from './headers.js';
export * from './health.js';
export type * from './inspection.js';
export * from './internal.js';
export * from './jobs.js';
export * from './keys.js';
export * from './limits.js';
export * from './operation-traits.generated.js';
export type {
  AuditFilter,
  ControlOperation,
  OperationName,
  OutputOf,
  ParsedRequest,
  RequestOf,
} from './operations/all.js';
export * from './paging.js';
export type * from './reasons.js';
export * from './releases.js';
export type * from './replay.js';
export type * from './reply.js';
export * from './reviews.js';
export * from './run-encoding.js';
export * from './search.js';
export * from './sessions.js';
export * from './sign-ins.js';
export type * from './skills.js';
export type * from './status.js';
export * from './tools.js';
export * from './trace-context.js';
export type * from './tracer.js';
export { firstPartitions, MAX_PARTITIONS, partitionName } from './partitions.js';
