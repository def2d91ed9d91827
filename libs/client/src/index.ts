export type { Json, JsonObject } from '#json';
export {
  type Approval,
  type ApprovalRequest,
  type Attachment,
  type AttachmentInfo,
  type AuditRecord,
  type ControlOperation,
  type Degradation,
  type ErrorBody,
  type Failure,
  type GuardInput,
  type GuardOutput,
  type Job,
  type JobSummary,
  type ListedSkill,
  type Meta,
  type OutputOf,
  type Receipt,
  type ReleaseStatus,
  type Replay,
  type Reply,
  type RequestOf,
  runningJobIn,
  type SearchMatch,
  type SearchResult,
  SkillbusError,
  type SkillDescription,
  type SkillSummary,
  type Success,
  unwrap,
} from '#protocol';
export type { ApprovalOptions } from './approvals.js';
export type { AttachmentReference, Download, NewAttachment } from './attachments/transfer.js';
export { connect, Skillbus } from './client.js';
export type { ConnectOptions, InvokeOptions, SearchOptions, StartOptions } from './options.js';
export type { Handler, HandlerAttachments, HandlerContext, HandlerLog } from './handler.js';
export type { JobWaitOptions } from './job-wait.js';
export { JobHandle, replyOf } from './jobs.js';
export type { Skills } from './skills.js';
