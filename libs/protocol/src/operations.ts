import type { Json } from '#json';
import type {
  AuditFollowRequest,
  AuditPage,
  AuditQuery,
  AuditUpdate,
  Receipt,
  ReceiptRequest,
} from './audit.js';
import { type CreatedKey, type CreateKeyRequest, type KeyInfo, type Role, ROLES } from './keys.js';
import type {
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

export type ServiceName = 'router' | 'registry' | 'executor' | 'audit' | 'gateway';

export interface OperationSpec {
  service: ServiceName;
  /** Any one of these roles allows it, and so does `admin`. */
  roles: readonly Role[];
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
  'files.read': operation<ReadFileRequest, SkillFile>({
    service: 'router',
    roles: ROLES,
    repeatable: true,
    summary: 'One file of a skill that has only instructions.',
  }),
  receipt: operation<ReceiptRequest, Receipt>({
    service: 'audit',
    roles: ROLES,
    repeatable: true,
    summary: 'What really happened in one of your own calls.',
  }),
  'audit.query': operation<AuditQuery, AuditPage>({
    service: 'audit',
    roles: ['admin'],
    repeatable: true,
    summary: 'Search the audit trail.',
  }),
  'audit.follow': operation<AuditFollowRequest, AuditUpdate>({
    service: 'audit',
    roles: ['admin'],
    repeatable: true,
    summary: 'Wait for new audit records.',
  }),
  publish: operation<PublishRequest, Publication>({
    service: 'registry',
    roles: ['publisher'],
    repeatable: true,
    summary: 'Publish one version of a skill.',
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
  'keys.revoke': operation<{ key: string }, KeyInfo>({
    service: 'registry',
    roles: ['admin'],
    repeatable: true,
    summary: 'Revoke a key, given by its id or its name.',
  }),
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
