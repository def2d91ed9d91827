import { heartbeatSubject, MAX_TIMEOUT_MS, runSubjects } from '#protocol';
import { issuerFor } from './issuer.js';
import {
  askedBy,
  corePermissions,
  executorPermissions,
  gatewayPermissions,
  type Permissions,
  PUBLIC_SUBJECTS,
} from './permissions.js';
import { OPERATOR, type Passwords } from './users.js';

const MESH = 'SKILLBUS_MESH';
export const AGENTS = 'SKILLBUS_AGENTS';
const EXECUTORS = 'SKILLBUS_EXECUTORS';

/** The broker forgets a request that crossed accounts after this, so it outlasts any call. */
const RESPONSE_THRESHOLD = `${(2 * MAX_TIMEOUT_MS) / 1000}s`;

interface Crossing {
  kind: 'service' | 'stream';
  subject: string;
  from: string;
  to: string[];
}

/** All that passes between accounts. A service is a request with one reply. */
const CROSSINGS: Crossing[] = [
  { kind: 'service', subject: PUBLIC_SUBJECTS, from: MESH, to: [AGENTS] },
  { kind: 'service', subject: runSubjects('*'), from: EXECUTORS, to: [MESH] },
  ...requestsFrom(EXECUTORS, askedBy('executor', '*')),
  ...requestsFrom(AGENTS, askedBy('gateway', 'gateway')),
  { kind: 'stream', subject: heartbeatSubject('mesh', '>'), from: MESH, to: [AGENTS, EXECUTORS] },
  { kind: 'stream', subject: heartbeatSubject('executor', '>'), from: EXECUTORS, to: [MESH] },
];

function requestsFrom(account: string, subjects: string[]): Crossing[] {
  return subjects.map((subject) => ({ kind: 'service', subject, from: MESH, to: [account] }));
}

/**
 * The `accounts` and `authorization` blocks of nats-server's configuration. Subject permissions
 * alone confine nobody who can reach JetStream, so agents and executors are in accounts without it.
 */
export function accountsConfig(passwords: Passwords): string {
  const user = (name: string, permissions?: Permissions): object => {
    return { user: name, password: passwords[name], permissions };
  };
  const names = Object.keys(passwords);
  const core = (['router', 'registry', 'audit'] as const).map((name) =>
    user(name, corePermissions(name)),
  );
  const operators = names.filter((name) => name === OPERATOR).map((name) => user(name));
  const executors = names
    .filter((name) => name.startsWith('executor'))
    .map((name) => user(name, executorPermissions(name)));

  const accounts = {
    [MESH]: { jetstream: 'enabled', users: [...core, ...operators], ...crossingsOf(MESH) },
    [AGENTS]: { users: [user('gateway', gatewayPermissions())], ...crossingsOf(AGENTS) },
    [EXECUTORS]: { users: executors, ...crossingsOf(EXECUTORS) },
  };
  const issuer = issuerFor(passwords.router).getPublicKey();
  const authorization = { auth_callout: { issuer, account: MESH, auth_users: names } };
  return Object.entries({ accounts, authorization })
    .map(([key, block]) => `${key}: ${JSON.stringify(block, null, 2)}\n`)
    .join('');
}

function crossingsOf(account: string): Record<'exports' | 'imports', object[]> {
  return {
    exports: CROSSINGS.filter(({ from }) => from === account).map(({ kind, subject, to }) => ({
      [kind]: subject,
      accounts: to,
      response_threshold: kind === 'service' ? RESPONSE_THRESHOLD : undefined,
    })),
    imports: CROSSINGS.filter(({ to }) => to.includes(account)).map(({ kind, subject, from }) => ({
      [kind]: { account: from, subject },
    })),
  };
}
