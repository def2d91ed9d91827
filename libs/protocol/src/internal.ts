import type { Contract, SkillSource } from '#contract';
import type { Confirmation } from './approvals.js';
import type { GrantedAttachmentRequest } from './attachments.js';
import type { CallRecord } from './audit.js';
import type { ServiceName } from './broker-names.js';
import type { ConnectedAccount, ConnectionToken, ConnectStart } from './connections.js';
import type { Evidence } from './evidence.js';
import type { LateResult } from './execution.js';
import type { CallerCount } from './health.js';
import type { RequestOf } from './operations/all.js';
import type { RolloutPlan } from './releases.js';
import type { SignInSetup } from './sessions.js';
import type {
  ConsentRequest,
  McpKey,
  OAuthRequest,
  OAuthResponse,
  UserTokenTrust,
} from './sign-ins.js';
import type { Publication } from './skills.js';

export interface ExecutorPublishRequest extends RequestOf<'publish'> {
  /** All of the skill's versions in the same folder. */
  beside: string[];
}

export interface CanaryRequest {
  name: string;
  version: string;
  plan: RolloutPlan;
}

/** The versions of one line that a starting executor has, by digest. */
export interface DeployedLine {
  name: string;
  /** Absent when its folder is too broken to tell, in which case the default line is meant. */
  line?: number;
  /** Versions that it can run. */
  sound: string[];
  /** Versions whose code does not build. */
  unsound: string[];
}

export interface EvidenceRequest {
  skill: string;
  canary: string;
  live: string;
  /** When the rollout's current step began, in ISO 8601. */
  since: string;
}

export interface CallersRequest {
  skill: string;
  versions: string[];
  since: string;
}

/** About something that waits for one person, with the proof of who is at the browser. */
export interface PageRequest {
  id: string;
  proof: string;
}

interface InternalOperation<Request, Output> {
  from: ServiceName[];
  to: ServiceName;
  /** Never set: it carries the types. */
  types?: { request: Request; output: Output };
}

function internal<Request, Output>(
  from: ServiceName | ServiceName[],
  to: ServiceName,
): InternalOperation<Request, Output> {
  return { from: [from].flat(), to };
}

/**
 * Requests between services, by subject. They use the public envelope, and in place of a key their
 * subject ends in the sender's broker user. The broker's permissions are made from this table.
 */
export const INTERNAL_OPERATIONS = {
  'mesh.registry.publish': internal<ExecutorPublishRequest, Publication>('executor', 'registry'),
  /** From a canary executor, for the version that it was deployed to try. */
  'mesh.registry.try': internal<CanaryRequest, null>('executor', 'registry'),
  /** Whether a line would stop working if this executor replaced those that serve it now. */
  'mesh.registry.would_displace': internal<DeployedLine, boolean>('executor', 'registry'),
  /** Reads an unpublished skill, and refuses one that this key may not test. */
  'mesh.registry.draft': internal<
    { source: SkillSource; key_id: string },
    { contract: Contract; digest: string; fingerprint: string }
  >('router', 'registry'),
  /** Null if people cannot sign in. */
  'mesh.registry.sign_in_setup': internal<object, SignInSetup | null>('gateway', 'registry'),
  /** Exchanges the identity provider's answer for a proof of who is at the browser. */
  'mesh.registry.prove': internal<RequestOf<'oidc.finish'>, string>('gateway', 'registry'),
  'mesh.registry.prove_dev': internal<{ name: string }, string>('gateway', 'registry'),
  'mesh.registry.oauth': internal<OAuthRequest, OAuthResponse>('gateway', 'registry'),
  'mesh.registry.consent': internal<PageRequest, ConsentRequest>('gateway', 'registry'),
  /** Gives the address at which the browser goes on. */
  'mesh.registry.decide_consent': internal<PageRequest & { allow: boolean }, string>(
    'gateway',
    'registry',
  ),
  'mesh.router.confirmation': internal<PageRequest, Confirmation>('gateway', 'router'),
  'mesh.router.decide_confirmation': internal<PageRequest & { allow: boolean }, null>(
    'gateway',
    'router',
  ),
  'mesh.router.mcp_key': internal<{ token: string; unrecorded: boolean }, McpKey>(
    'gateway',
    'router',
  ),
  'mesh.registry.user_token_trust': internal<object, UserTokenTrust>(
    ['router', 'registry', 'audit'],
    'registry',
  ),
  'mesh.audit.evidence': internal<EvidenceRequest, Evidence>('registry', 'audit'),
  /** Who has called these versions, the busiest first. */
  'mesh.audit.callers': internal<CallersRequest, CallerCount[]>('registry', 'audit'),
  'mesh.audit.reply': internal<{ request_id: string }, CallRecord | null>('router', 'audit'),
  /** The current token for an attempt that outlasts its first. */
  'mesh.connections.renew': internal<{ ticket: string }, ConnectionToken>('executor', 'router'),
  /** The pages of connections. A `proof` says who is at the browser. */
  'mesh.connections.start': internal<{ link: string; proof?: string }, ConnectStart>(
    'gateway',
    'router',
  ),
  'mesh.connections.finish': internal<
    { connection: string; attempt?: string; query: string },
    ConnectedAccount
  >('gateway', 'router'),
  'mesh.connections.own': internal<
    { proof: string; disconnect?: string },
    { user: string; accounts: ConnectedAccount[] }
  >('gateway', 'router'),
  'mesh.attachments': internal<GrantedAttachmentRequest, unknown>('executor', 'router'),
  /** The report of a write whose result no router acknowledged. */
  'mesh.late': internal<LateResult, null>('executor', 'router'),
};

export type InternalSubject = keyof typeof INTERNAL_OPERATIONS;

/** The `request` and `output` types of each internal operation. */
export type InternalOperations = {
  [Subject in InternalSubject]: NonNullable<(typeof INTERNAL_OPERATIONS)[Subject]['types']>;
};
