import type { Role } from './keys.js';

/**
 * Which of its code's causes an error has, for a program that acts on it or words it in another
 * language. More kinds may be added.
 */
export type ErrorReason =
  | { kind: 'malformed_key' }
  | { kind: 'unknown_key' }
  | { kind: 'unknown_token' }
  | { kind: 'key_expired' }
  | { kind: 'key_revoked' }
  | { kind: 'session_ended' }
  | { kind: 'missing_role'; roles: Role[] }
  | { kind: 'missing_permission'; permissions: string[] }
  | { kind: 'outside_domains' }
  | { kind: 'user_required' }
  | { kind: 'user_token_required' }
  | { kind: 'invalid_user_token' }
  | { kind: 'not_connected'; connection: string }
  | { kind: 'own_request' }
  | { kind: 'already_decided' }
  | { kind: 'domains_required' }
  | { kind: 'breaking_changes' };
