import { ACCESS } from './access.js';
import { APPROVALS } from './approvals.js';
import { ATTACHMENTS } from './attachments.js';
import { AUDIT } from './audit.js';
import { BACKUP } from './backup.js';
import { CALLS } from './calls.js';
import { CONNECTIONS } from './connections.js';
import { DISCOVERY } from './discovery.js';
import { JOBS } from './jobs.js';
import { MONITORING } from './monitoring.js';
import { PUBLISHING } from './publishing.js';
import { RELEASES } from './releases.js';
import { SEARCH } from './search.js';
import { SIGN_INS } from './sign-ins.js';

/** Every public operation. Validation, types, routes, the clients and the reference follow it. */
export const OPERATIONS = {
  ...CALLS,
  ...JOBS,
  ...ATTACHMENTS,
  ...DISCOVERY,
  ...SEARCH,
  ...APPROVALS,
  ...AUDIT,
  ...MONITORING,
  ...PUBLISHING,
  ...RELEASES,
  ...ACCESS,
  ...SIGN_INS,
  ...CONNECTIONS,
  ...BACKUP,
};

export type OperationName = keyof typeof OPERATIONS;

/** `invoke` is addressed with a skill's name and takes that skill's input; the rest are these. */
export type ControlOperation = Exclude<OperationName, 'invoke'>;

export function isControlOperation(name: string): name is ControlOperation {
  return name !== 'invoke' && Object.hasOwn(OPERATIONS, name);
}

type TypesOf<Name extends OperationName> = NonNullable<(typeof OPERATIONS)[Name]['types']>;

/** The request as a caller writes it. */
export type RequestOf<Name extends OperationName> = TypesOf<Name>['request'];

/** The request as its handler gets it: valid, and with its defaults. */
export type ParsedRequest<Name extends OperationName> = TypesOf<Name>['parsed'];

export type OutputOf<Name extends OperationName> = TypesOf<Name>['output'];

/** The fields that `audit.query` and `audit.follow` share. */
export type AuditFilter = Omit<RequestOf<'audit.query'>, 'limit' | 'after'>;
