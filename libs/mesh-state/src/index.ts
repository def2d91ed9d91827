export { Authenticator, requireRoleFor } from './access/authenticator.js';
export { LongPolls } from './access/long-polls.js';
export { type Actor, Operation } from './access/operation.js';
export {
  callableDomains,
  isAdmin,
  mayApproveIn,
  mayCall,
  mayPublishTo,
  maySee,
  requirePermissionsFor,
} from './access/permissions.js';
export { BucketFollower } from './catalog/bucket-follower.js';
export { Catalog } from './catalog/catalog.js';
export { ChangedSkills } from './catalog/changed-skills.js';
export {
  CATALOG_BUCKET,
  type Domain,
  type Entries,
  ENTRY_FORMAT,
  entryKey,
  type EntryKind,
  FILES_BUCKET,
  infoOf,
  type Line,
  type Release,
  skillOf,
  type SkillVersion,
  type StoredConnection,
  type StoredFile,
  type StoredKey,
  type StoredReview,
  versionId,
} from './catalog/entries.js';
export { type BucketChange, changesIn } from './catalog/changes.js';
export {
  type AccountEntry,
  AccountStore,
  type StoredAccount,
  type Tokens,
} from './connections/account-store.js';
export { requirePublicUrl, secretContextOf, whyCannotUse } from './connections/connection-rules.js';
export { ExecutorLauncher } from './catalog/executor-launcher.js';
export { DeployedVersions } from './catalog/deployed-versions.js';
export {
  defaultLineOf,
  deprecationOf,
  isRetired,
  lineOf,
  skillsNeededBy,
  stateOf,
  rollbackTargetOf,
  takesCalls,
  versionsOf,
} from './catalog/lines.js';
export { releasesWith } from './catalog/release-selection.js';
export { type AdminAction, AdminTrail, type Author, meshAuthor } from './events/admin-trail.js';
export { AuditLog, type NewCallRecord } from './events/audit-log.js';
export {
  decodeBatch,
  encodeBatch,
  joinPayloads,
  RECORD_FORMAT,
  withoutPayloads,
} from './events/audit-batch.js';
export {
  AUDIT_STREAM,
  AUDIT_SUBJECT,
  auditPartitions,
  auditStreamInfos,
  auditStreamOf,
  auditSubjectOf,
  backlogOf,
  ensureAuditStream,
  growAuditStream,
  isLeaderless,
} from './events/audit-stream.js';
export { AuditStreamMetrics } from './events/audit-stream-metrics.js';
export {
  ensureNoticeStream,
  isNoticeId,
  type Notice,
  NOTICE_FORMAT,
  NOTICE_STREAM,
  NOTICE_SUBJECT,
} from './events/notice-stream.js';
export { Notices } from './events/notices.js';
export { AccessModule, AuditLogModule, MeshKeyModule, NoticesModule } from './modules.js';
export { MeshKeyConfig } from './sealing/mesh-key.config.js';
export { type Claims, endUserIn, personIdOf } from './people/claims.js';
export { type Person, PersonProofs } from './people/person-proofs.js';
export { EndUsers, userTokenRequired } from './people/end-users.js';
export {
  lastUseOf,
  newSignInId,
  signInIdIn,
  signInOf,
  type StoredSignIn,
  type StoredToken,
  type TokenKind,
  tokenPrefixOf,
} from './people/sign-in.js';
export { keyInfoOf, SignInKeys } from './people/sign-in-keys.js';
export { LONGEST_SIGN_IN_MS, SignInStore } from './people/sign-in-store.js';
export { generateMeshKey, MeshKey, UnsealError } from './sealing/mesh-key.js';
