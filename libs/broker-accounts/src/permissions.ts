import {
  domainOfUser,
  firstPartitions,
  heartbeatSubject,
  inboxPrefixOf,
  INTERNAL_OPERATIONS,
  MAX_PARTITIONS,
  partitionName,
  runSubjects,
  serviceInboxOf,
  type ServiceName,
} from '#protocol';
import { subjectsServedBy } from '#protocol/operations';
import { CALLOUT_SUBJECT } from './issuer.js';
import { ANY_EXECUTOR } from './users.js';

export type Permissions = Record<'publish' | 'subscribe', string[]>;

type CoreService = 'router' | 'registry' | 'audit';

export const PUBLIC_SUBJECTS = 'skills.>';

/** The broker's own stand-ins for the reply subjects of another account. */
const REPLIES_ACROSS_ACCOUNTS = '_R_.>';

/** Whichever service needs a stream first creates it, and none may delete one. */
function open(stream: string): string[] {
  return [`$JS.API.STREAM.INFO.${stream}`, `$JS.API.STREAM.CREATE.${stream}`];
}

function consume(stream: string): string[] {
  const verbs = ['CREATE', 'INFO', 'DELETE', 'MSG.NEXT'];
  return [
    ...verbs.map((verb) => `$JS.API.CONSUMER.${verb}.${stream}.>`),
    ...['ACK', 'FC'].flatMap((kind) => [`$JS.${kind}.${stream}.>`, `$JS.${kind}.*.*.${stream}.>`]),
  ];
}

function read(bucket: string): string[] {
  const stream = `KV_skillbus_${bucket}`;
  return [...open(stream), `$JS.API.STREAM.MSG.GET.${stream}`, ...consume(stream)];
}

function write(bucket: string): string[] {
  return [...read(bucket), `$KV.skillbus_${bucket}.>`];
}

/** A wildcard stands only for a whole name, so each partition that there could be is listed. */
function partitionsOf(name: string): string[] {
  return firstPartitions(MAX_PARTITIONS).map((partition) => partitionName(name, partition));
}

const AUDIT_STREAMS = partitionsOf('SKILLBUS_AUDIT');
const FIND_AUDIT_STREAMS = ['$JS.API.STREAM.NAMES', ...AUDIT_STREAMS.flatMap(open)];
const RECORD = [...FIND_AUDIT_STREAMS, ...partitionsOf('mesh.audit.records')];
const CLAIM_BUCKETS = partitionsOf('skillbus_writes');
const CLAIM = CLAIM_BUCKETS.flatMap((bucket) => [
  ...open(`KV_${bucket}`),
  `$JS.API.STREAM.MSG.GET.KV_${bucket}`,
  `$KV.${bucket}.>`,
]);
const DRIVE_JOBS = [
  ...['SKILLBUS_RUNS', 'SKILLBUS_JOBS'].flatMap((stream) => [
    ...open(stream),
    ...consume(stream),
    `$JS.API.STREAM.MSG.GET.${stream}`,
    `$JS.API.CONSUMER.CREATE.${stream}`,
  ]),
  '$JS.API.STREAM.MSG.DELETE.SKILLBUS_JOBS',
  '$JS.API.CONSUMER.LIST.SKILLBUS_JOBS',
  'mesh.runs.>',
  'mesh.jobs.>',
];
const LIMITED_STREAMS = [
  'SKILLBUS_RUNS',
  ...AUDIT_STREAMS,
  'SKILLBUS_ATTACHMENTS',
  ...[
    'skillbus_catalog',
    'skillbus_files',
    'skillbus_approvals',
    'skillbus_connections',
    ...CLAIM_BUCKETS,
  ].map((bucket) => `KV_${bucket}`),
];
const SET_LIMITS = LIMITED_STREAMS.flatMap((stream) => [
  `$JS.API.STREAM.INFO.${stream}`,
  `$JS.API.STREAM.UPDATE.${stream}`,
]);
const KEEP_ATTACHMENTS = [
  ...['SKILLBUS_ATTACHMENTS', 'SKILLBUS_ATTACHMENT_RECORDS'].flatMap((stream) => [
    ...open(stream),
    `$JS.API.STREAM.MSG.GET.${stream}`,
    `$JS.API.STREAM.PURGE.${stream}`,
  ]),
  'mesh.chunks.>',
  'mesh.attachment_records.>',
];
const NOTIFY = [...open('SKILLBUS_NOTICES'), 'mesh.notices'];

/** What each needs besides its operations, which the protocol's tables give. */
const NEEDS: Record<CoreService, Permissions> = {
  router: {
    publish: [
      ...read('catalog'),
      ...read('files'),
      ...CLAIM,
      ...KEEP_ATTACHMENTS,
      ...DRIVE_JOBS,
      ...write('approvals'),
      ...read('sign_ins'),
      ...write('key_id'),
      ...write('connections'),
      ...RECORD,
      ...NOTIFY,
      runSubjects('*'),
      'mesh.routers.>',
      // The broker's inbox for the callout.
      '$SYS._INBOX.>',
    ],
    subscribe: [CALLOUT_SUBJECT, 'mesh.routers.>'],
  },
  registry: {
    publish: [
      ...write('catalog'),
      ...write('files'),
      ...write('sign_ins'),
      ...write('oauth'),
      ...write('connections'),
      ...write('key_id'),
      ...RECORD,
      ...NOTIFY,
      runSubjects('*'),
      ...SET_LIMITS,
    ],
    subscribe: [],
  },
  audit: {
    publish: [
      ...read('catalog'),
      ...FIND_AUDIT_STREAMS,
      ...AUDIT_STREAMS.flatMap(consume),
      ...consume('SKILLBUS_NOTICES'),
      ...NOTIFY,
    ],
    subscribe: [],
  },
};

export function agentPermissions(keyId: string): Permissions {
  return { publish: [PUBLIC_SUBJECTS], subscribe: inboxSubjects(inboxPrefixOf(keyId)) };
}

/** Besides its pages' requests, the gateway has an agent's reach: it has no key of its own. */
export function gatewayPermissions(): Permissions {
  return {
    publish: [PUBLIC_SUBJECTS, ...askedBy('gateway', 'gateway')],
    subscribe: inboxSubjects(serviceInboxOf('gateway')),
  };
}

export function corePermissions(service: CoreService): Permissions {
  const replies = Object.keys(NEEDS).map((user) => `${serviceInboxOf(user)}.>`);
  return {
    publish: [
      ...NEEDS[service].publish,
      ...askedBy(service, service),
      ...replies,
      REPLIES_ACROSS_ACCOUNTS,
      heartbeatSubject('mesh', '>'),
      '$JS.API.INFO',
    ],
    subscribe: [
      ...NEEDS[service].subscribe,
      ...subjectsServedBy(service),
      ...inboxSubjects(serviceInboxOf(service)),
    ],
  };
}

export function executorPermissions(user: string): Permissions {
  const domain = user === ANY_EXECUTOR ? '*' : (domainOfUser(user) ?? '');
  const sender = user === ANY_EXECUTOR ? '*' : user;
  return {
    publish: [
      ...askedBy('executor', sender),
      REPLIES_ACROSS_ACCOUNTS,
      heartbeatSubject('executor', '>'),
    ],
    subscribe: [runSubjects(domain), ...inboxSubjects(serviceInboxOf(sender))],
  };
}

/** A request's subject ends in its sender, so that the broker vouches for who is asking. */
export function askedBy(service: ServiceName, sender: string): string[] {
  return Object.entries(INTERNAL_OPERATIONS)
    .filter(([, { from }]) => from.includes(service))
    .map(([subject]) => `${subject}.${sender}`);
}

function inboxSubjects(prefix: string): string[] {
  return [`${prefix}.>`, heartbeatSubject('*', `${prefix}.>`)];
}
