import { timingSafeEqual } from 'node:crypto';
import { Injectable, Optional } from '@nestjs/common';
import {
  type ErrorReason,
  type KeyInfo,
  keyIdOf,
  type KeyState,
  type OperationName,
  SkillbusError,
  stateOfKey,
  MCP_PATH,
} from '#protocol';
import { OPERATIONS } from '#protocol/operations';
import { sha256 } from '#service-kit';
import { Catalog } from '../catalog/catalog.js';
import { type StoredKey } from '../catalog/entries.js';
import { SignInKeys } from '../people/sign-in-keys.js';
import { isSignInId, signInIdIn } from '../people/sign-in.js';
import { hasAnyRole } from './permissions.js';

@Injectable()
export class Authenticator {
  constructor(
    private readonly catalog: Catalog,
    @Optional() private readonly signIns?: SignInKeys,
  ) {}

  /** The key behind an `Authorization` header. Throws `UNAUTHENTICATED`. */
  async identify(authorization: string | undefined): Promise<KeyInfo> {
    if (authorization === undefined) {
      throw refusal('The Authorization header is missing. Send "Authorization: Bearer <key>".');
    }
    const presented = /^Bearer +(\S+)$/i.exec(authorization)?.[1] ?? '';
    const id = keyIdOf(presented);
    if (id === undefined) {
      throw refusal(
        signInIdIn(presented, 'AccessToken') === undefined
          ? 'The Authorization header must read "Bearer sb_<id>_<secret>".'
          : `The token of an MCP client works only at ${MCP_PATH}. Send a key.`,
      );
    }

    const hash = sha256(presented);
    const source = isSignInId(id) ? this.signIns : this.catalog;
    const key = this.find(id, hash) ?? (await source?.refresh().then(() => this.find(id, hash)));
    if (!key && isSignInId(id)) throw sessionEnded();
    if (!key)
      throw refusal('This mesh does not know that key. Ask its operator for one.', {
        kind: 'unknown_key',
      });
    const state = this.stateOf(key);
    if (state === 'active') return key;
    if (key.session) throw sessionEnded();
    throw refusal(`This key is ${state}. Ask an operator for a new one.`, { kind: `key_${state}` });
  }

  /** For a request that has outlasted its `identify`. */
  isStillActive({ id, created_at }: KeyInfo): boolean {
    const key = this.stored(id);
    return key?.created_at === created_at && this.stateOf(key) === 'active';
  }

  /** A job outlasts the rotation of its key, and the expiry of the session that started it. */
  mayContinueJobs({ id }: KeyInfo): boolean {
    if (isSignInId(id)) return this.stored(id) !== undefined;
    let key = this.catalog.key(id);
    while (key?.replaced_by) key = this.catalog.key(key.replaced_by);
    if (!key) return true;
    return key.session ? this.stateOf(key) !== 'revoked' : this.stateOf(key) === 'active';
  }

  private stored(id: string): StoredKey | undefined {
    return this.catalog.key(id) ?? this.signIns?.key(id);
  }

  private find(id: string, hash: string): StoredKey | undefined {
    const key = this.stored(id);
    return key && timingSafeEqual(Buffer.from(key.hash), Buffer.from(hash)) ? key : undefined;
  }

  private stateOf(key: StoredKey): KeyState {
    const own = stateOfKey(key);
    if (own !== 'active' || !key.opener) return own;
    const opener = this.find(key.opener.id, key.opener.hash);
    return opener ? stateOfKey(opener) : 'revoked';
  }
}

/** Throws `FORBIDDEN` unless one of the key's roles allows the operation. */
export function requireRoleFor(operation: OperationName, key: KeyInfo): void {
  const { roles } = OPERATIONS[operation];
  if (hasAnyRole(key, roles)) return;
  const needed = [...new Set([...roles, 'admin' as const])];
  throw SkillbusError.of(
    'FORBIDDEN',
    `${operation} needs a key with the role ${needed.join(' or ')}; ` +
      `this one has ${key.roles.join(', ')}.`,
    { reason: { kind: 'missing_role', roles: needed } },
  );
}

function sessionEnded(): SkillbusError {
  return refusal('This session has ended. Sign in again.', { kind: 'session_ended' });
}

function refusal(message: string, reason?: ErrorReason): SkillbusError {
  return SkillbusError.of('UNAUTHENTICATED', message, { reason });
}
