import type { Json } from '#json';
import type {
  Approval,
  ApprovalFilter,
  ApprovalList,
  ApprovalUpdate,
  NamedApproval,
} from './approvals.js';
import type {
  AuditFollowRequest,
  AuditPage,
  AuditQuery,
  AuditUpdate,
  FollowRequest,
  Receipt,
  ReceiptRequest,
} from './audit.js';
import type { BackupPage, RestoreRequest, RestoreResult } from './backup.js';
import type { DraftCall, DraftCallRequest, DraftCheck, DraftStart } from './drafts.js';
import type { Fleet, FleetRequest, Traffic, TrafficRequest } from './fleet.js';
import type { Guard, SetGuardRequest } from './guards.js';
import type { HealthReport, HealthRequest } from './health.js';
import type { Inspection, InspectRequest } from './inspection.js';
import {
  type CreatedKey,
  type CreateKeyRequest,
  type KeyInfo,
  type Role,
  ROLES,
  type RotateKeyRequest,
} from './keys.js';
import type {
  DeprecateRequest,
  NamedSkill,
  ReleaseStatus,
  RetireRequest,
  RolloutRequest,
  StartRolloutRequest,
} from './releases.js';
import type { Replay, ReplayRequest } from './replay.js';
import type { Review, ReviewList, ReviewListRequest, ReviewWithFiles } from './reviews.js';
import type {
  GapReport,
  GapsRequest,
  SearchRequest,
  SearchResult,
  SearchRule,
  SetRuleRequest,
} from './search.js';
import type { OidcFinishRequest, OidcStart } from './sessions.js';
import type {
  CatalogUpdate,
  DescribeRequest,
  ListRequest,
  PageRequest,
  Publication,
  PublishRequest,
  ReadFileRequest,
  SkillDescription,
  SkillFile,
  SkillList,
} from './skills.js';
import type { MeshStatus } from './status.js';

export type ServiceName = 'router' | 'registry' | 'executor' | 'audit' | 'gateway';

export interface OperationSpec {
  service: ServiceName;
  /** Any one of these roles allows it, and so does `admin`. */
  roles: readonly Role[];
  /** It leads to a key, and so asks for none. */
  keyless?: true;
  /** Whether a client may send it again when its reply was lost. */
  repeatable: boolean;
  summary: string;
}

interface Operation<Request, Output> extends OperationSpec {
  /** Never set: it carries the types. */
  shape?: { request: Request; output: Output };
}

function operation<Request, Output>(spec: OperationSpec): Operation<Request, Output> {
  return spec;
}

/** A publisher may do these to the skills of its own domains. */
function releaseOperation<Request>(
  summary: string,
  repeatable: boolean,
): Operation<Request, ReleaseStatus> {
  return { service: 'registry', roles: ['publisher'], repeatable, summary };
}

/** Who may do these depends on the approval, so every role gets as far as asking. */
function approvalOperation<Request, Output>(summary: string): Operation<Request, Output> {
  return { service: 'router', roles: ROLES, repeatable: true, summary };
}

/** Each answers with all the rules. */
function ruleOperation<Request>(summary: string): Operation<Request, { rules: SearchRule[] }> {
  return { service: 'registry', roles: ['admin'], repeatable: true, summary };
}

/** Publishers see their domains' reviews, and approvers decide them. */
function reviewOperation<Request, Output>(summary: string): Operation<Request, Output> {
  return { service: 'registry', roles: ['publisher', 'approver'], repeatable: true, summary };
}

function signInOperation<Request, Output>(
  summary: string,
  repeatable: boolean,
): Operation<Request, Output> {
  return { service: 'registry', roles: [], keyless: true, repeatable, summary };
}

/** Every public operation. NATS subjects, HTTP routes, the client and the reference follow it. */
export const OPERATIONS = {
  invoke: operation<Json, Json>({
    service: 'router',
    roles: ['agent', 'publisher'],
    repeatable: false,
    summary: 'Call a skill.',
  }),
  list: operation<ListRequest, SkillList>({
    service: 'router',
    roles: ROLES,
    repeatable: true,
    summary: 'A light index of the skills that this key may see.',
  }),
  describe: operation<DescribeRequest, SkillDescription>({
    service: 'router',
    roles: ROLES,
    repeatable: true,
    summary: "One skill's contract.",
  }),
  inspect: operation<InspectRequest, Inspection>({
    service: 'router',
    roles: ROLES,
    repeatable: true,
    summary: 'A contract laid out for people. Its publishers also get its links and its changes.',
  }),
  search: operation<SearchRequest, SearchResult>({
    service: 'router',
    roles: ['agent', 'publisher'],
    repeatable: true,
    summary: 'The skills that fit a request, and whether to call one or to ask the user.',
  }),
  'files.read': operation<ReadFileRequest, SkillFile>({
    service: 'router',
    roles: ROLES,
    repeatable: true,
    summary: 'One file of a skill that has only instructions.',
  }),
  'catalog.follow': operation<FollowRequest, CatalogUpdate>({
    service: 'router',
    roles: ROLES,
    repeatable: true,
    summary: 'Wait for the list of skills to change.',
  }),
  'approvals.list': approvalOperation<ApprovalFilter & PageRequest, ApprovalList>(
    'The pending approvals that this key asked for or may decide.',
  ),
  'approvals.follow': approvalOperation<ApprovalFilter & FollowRequest, ApprovalUpdate>(
    'Wait for that list to change.',
  ),
  'approvals.get': approvalOperation<NamedApproval, Approval>('One approval, in any state.'),
  'approvals.grant': approvalOperation<NamedApproval, Approval>('Let the call run, once.'),
  'approvals.deny': approvalOperation<NamedApproval & { reason?: string }, Approval>(
    'Refuse the call, with a reason for its caller.',
  ),
  receipt: operation<ReceiptRequest, Receipt>({
    service: 'audit',
    roles: ROLES,
    repeatable: true,
    summary: 'What really happened in one of your own calls.',
  }),
  'audit.query': operation<AuditQuery, AuditPage>({
    service: 'audit',
    roles: ['publisher'],
    repeatable: true,
    summary: 'Search the audit trail. A publisher must name a skill of its own domains.',
  }),
  'audit.follow': operation<AuditFollowRequest, AuditUpdate>({
    service: 'audit',
    roles: ['publisher'],
    repeatable: true,
    summary: 'Wait for new audit records, under the same rule.',
  }),
  health: operation<HealthRequest, HealthReport>({
    service: 'audit',
    roles: ['publisher'],
    repeatable: true,
    summary: 'How each skill has fared, who calls it, and whether anyone still does.',
  }),
  fleet: operation<FleetRequest, Fleet>({
    service: 'audit',
    roles: ['publisher'],
    repeatable: true,
    summary: "Each skill's release and main figures, quickly even for thousands.",
  }),
  traffic: operation<TrafficRequest, Traffic>({
    service: 'audit',
    roles: ['publisher'],
    repeatable: true,
    summary: "A skill's calls, failures and latency over time.",
  }),
  status: operation<Record<string, never>, MeshStatus>({
    service: 'router',
    roles: ['publisher'],
    repeatable: true,
    summary: 'The routers, their open breakers, the executors and the audit stream, just now.',
  }),
  replay: operation<ReplayRequest, Replay>({
    service: 'router',
    roles: ['publisher'],
    repeatable: false,
    summary: 'Make an audited call again on any version, and compare the answers.',
  }),
  publish: operation<PublishRequest, Publication>({
    service: 'registry',
    roles: ['publisher'],
    repeatable: true,
    summary: 'Publish one version of a skill.',
  }),
  'drafts.start': operation<NamedSkill & { version?: string }, DraftStart>({
    service: 'registry',
    roles: ['publisher'],
    repeatable: true,
    summary: 'The files of a published HTTP skill, to edit.',
  }),
  'drafts.check': operation<Omit<PublishRequest, 'dry_run'>, DraftCheck>({
    service: 'registry',
    roles: ['publisher'],
    repeatable: true,
    summary: 'A dry run of `publish`, with the contract as the registry reads it.',
  }),
  'drafts.call': operation<DraftCallRequest, DraftCall>({
    service: 'router',
    roles: ['publisher'],
    repeatable: false,
    summary: 'Call an HTTP skill once before it is published.',
  }),
  'reviews.list': reviewOperation<ReviewListRequest, ReviewList>(
    'The publications that wait for a second person.',
  ),
  'reviews.follow': reviewOperation<FollowRequest, ApprovalUpdate>('Wait for that list to change.'),
  'reviews.get': reviewOperation<{ id: string }, ReviewWithFiles>('One review, with its files.'),
  'reviews.approve': reviewOperation<{ id: string }, Review>("Publish someone else's submission."),
  'reviews.reject': reviewOperation<{ id: string; reason?: string }, Review>(
    'Turn a submission down, or withdraw your own.',
  ),
  'rollout.status': releaseOperation<NamedSkill>(
    "A skill's versions, rollouts and decisions.",
    true,
  ),
  'rollout.start': releaseOperation<StartRolloutRequest>('Give a version a share of calls.', true),
  'rollout.pause': releaseOperation<RolloutRequest>('Keep a rollout at its step.', true),
  'rollout.resume': releaseOperation<RolloutRequest>('Let a paused rollout go on.', true),
  'rollout.promote': releaseOperation<RolloutRequest>('Make the canary the live version.', false),
  'rollout.rollback': releaseOperation<RolloutRequest>(
    'Take the canary out or, if there is none, go back to the previous live version.',
    false,
  ),
  'rollout.default': releaseOperation<NamedSkill & { line: number }>(
    'Choose the line for callers who name no version.',
    true,
  ),
  enable: releaseOperation<NamedSkill>('Let a disabled skill take calls.', true),
  disable: releaseOperation<NamedSkill & { reason?: string }>(
    'Refuse every call to a skill.',
    true,
  ),
  deprecate: releaseOperation<DeprecateRequest>('Tell callers what to move to, and by when.', true),
  retire: releaseOperation<RetireRequest>(
    'Remove a skill, or some of its versions, for good.',
    true,
  ),
  'guards.set': operation<SetGuardRequest, { guards: Guard[] }>({
    service: 'registry',
    roles: ['admin'],
    repeatable: true,
    summary: 'Name the skill that must allow each call in a domain, or remove it.',
  }),
  'guards.list': operation<Record<string, never>, { guards: Guard[] }>({
    service: 'registry',
    roles: ['publisher'],
    repeatable: true,
    summary: 'The guard of each domain that has one.',
  }),
  'rules.list': ruleOperation<Record<string, never>>('The rules that steer search.'),
  'rules.set': ruleOperation<SetRuleRequest>('Add or replace a rule of search.'),
  'rules.remove': ruleOperation<{ name: string }>('Remove a rule of search.'),
  gaps: operation<GapsRequest, GapReport>({
    service: 'audit',
    roles: ['admin'],
    repeatable: true,
    summary: 'The searches that found nothing, or needed a question.',
  }),
  backup: operation<{ after?: string }, BackupPage>({
    service: 'registry',
    roles: ['admin'],
    repeatable: true,
    summary: 'One page of everything that the registry stores.',
  }),
  restore: operation<RestoreRequest, { results: RestoreResult[] }>({
    service: 'registry',
    roles: ['admin'],
    repeatable: true,
    summary: 'Put entries of a backup into the registry.',
  }),
  'keys.create': operation<CreateKeyRequest, CreatedKey>({
    service: 'registry',
    roles: ['admin'],
    repeatable: false,
    summary: 'Create a key.',
  }),
  'keys.list': operation<PageRequest, { keys: KeyInfo[]; next?: string }>({
    service: 'registry',
    roles: ['admin'],
    repeatable: true,
    summary: 'List keys, without their secrets.',
  }),
  'keys.rotate': operation<RotateKeyRequest, CreatedKey>({
    service: 'registry',
    roles: ['admin'],
    repeatable: false,
    summary: 'Give a caller a new key, and let its old one expire.',
  }),
  'keys.revoke': operation<{ key: string }, { keys: KeyInfo[] }>({
    service: 'registry',
    roles: ['admin'],
    repeatable: true,
    summary: "Revoke a key by its id, or all of a caller's keys by its name.",
  }),
  whoami: operation<Record<string, never>, KeyInfo>({
    service: 'router',
    roles: ROLES,
    repeatable: true,
    summary: 'Whose key this is, and what it may do.',
  }),
  'sessions.open': operation<Record<string, never>, CreatedKey>({
    service: 'registry',
    roles: ROLES,
    repeatable: true,
    summary: 'A short-lived key for the same caller, which ends when this key does.',
  }),
  'sessions.close': operation<Record<string, never>, KeyInfo>({
    service: 'registry',
    roles: ROLES,
    repeatable: true,
    summary: 'Revoke the short-lived key that asks.',
  }),
  'oidc.status': signInOperation<Record<string, never>, { enabled: boolean }>(
    'Whether people can sign in by OpenID Connect.',
    true,
  ),
  'oidc.start': signInOperation<Record<string, never>, OidcStart>(
    'Where to send a person to sign in.',
    true,
  ),
  'oidc.finish': signInOperation<OidcFinishRequest, CreatedKey>(
    "Exchange the provider's answer for a short-lived key.",
    false,
  ),
};

export type OperationName = keyof typeof OPERATIONS;

/** `invoke` is addressed with a skill's name and takes that skill's input; the rest are these. */
export type ControlOperation = Exclude<OperationName, 'invoke'>;

type ShapeOf<Name extends OperationName> = NonNullable<(typeof OPERATIONS)[Name]['shape']>;
export type RequestOf<Name extends OperationName> = ShapeOf<Name>['request'];
export type OutputOf<Name extends OperationName> = ShapeOf<Name>['output'];

/** An operation's full name, such as `keys.create` or `invoke.get_order_status`. */
export type Address = ControlOperation | `invoke.${string}`;

export function isControlOperation(name: string): name is ControlOperation {
  return name !== 'invoke' && Object.hasOwn(OPERATIONS, name);
}

export function subjectOf(address: Address): string {
  return `skills.${address}`;
}

export function httpPathOf(address: Address): string {
  return `/v1/${address.split('.').map(encodeURIComponent).join('/')}`;
}

/** Where a client looks for the mesh unless `SKILLBUS_URL` says otherwise. */
export const DEFAULT_URL = 'nats://127.0.0.1:4222';
