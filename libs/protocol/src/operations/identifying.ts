import {
  type CreatedKey,
  type CreateKeyRequest,
  type KeyInfo,
  ROLES,
  type RotateKeyRequest,
} from '../keys.js';
import type { OidcFinishRequest, OidcStart } from '../sessions.js';
import type { PageRequest } from '../skills.js';
import { type Operation, operation } from './operation.js';

function signInOperation<Request, Output>(
  summary: string,
  repeatable: boolean,
): Operation<Request, Output> {
  return { service: 'registry', roles: [], keyless: true, repeatable, summary };
}

/** Keys, sessions and signing in. */
export const IDENTIFYING = {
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
