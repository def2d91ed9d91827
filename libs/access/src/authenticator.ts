import { timingSafeEqual } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Catalog, type StoredKey } from '#catalog';
import {
  type KeyInfo,
  keyIdOf,
  type OperationName,
  OPERATIONS,
  SkillbusError,
  stateOfKey,
} from '#protocol';
import { sha256 } from '#runtime';
import { hasAnyRole } from './permissions.js';

@Injectable()
export class Authenticator {
  constructor(private readonly catalog: Catalog) {}

  /** The key behind an `Authorization` header. Throws `UNAUTHENTICATED`. */
  async identify(authorization: string | undefined): Promise<KeyInfo> {
    if (authorization === undefined) {
      throw refusal('The Authorization header is missing. Send "Authorization: Bearer <key>".');
    }
    const presented = /^Bearer +(\S+)$/i.exec(authorization)?.[1] ?? '';
    const id = keyIdOf(presented);
    if (id === undefined) {
      throw refusal('The Authorization header must read "Bearer sb_<id>_<secret>".');
    }

    if (!this.catalog.key(id)) await this.catalog.refresh();
    const key = this.catalog.key(id);
    if (!key || !matches(key, presented)) {
      throw refusal('This mesh does not know that key. Ask its operator for one.');
    }
    const state = stateOfKey(key);
    if (state !== 'active') throw refusal(`This key is ${state}. Ask an operator for a new one.`);
    return key;
  }

  /** For a request that has outlasted its `identify`. */
  isStillActive({ id }: KeyInfo): boolean {
    const key = this.catalog.key(id);
    return key !== undefined && stateOfKey(key) === 'active';
  }
}

/** Throws `FORBIDDEN` unless one of the key's roles allows the operation. */
export function requireRoleFor(operation: OperationName, key: KeyInfo): void {
  const { roles } = OPERATIONS[operation];
  if (hasAnyRole(key, roles)) return;
  throw SkillbusError.of(
    'FORBIDDEN',
    `${operation} needs a key with the role ${[...new Set([...roles, 'admin'])].join(' or ')}; ` +
      `this one has ${key.roles.join(', ')}.`,
  );
}

function matches(key: StoredKey, presented: string): boolean {
  return timingSafeEqual(Buffer.from(key.hash), Buffer.from(sha256(presented)));
}

function refusal(message: string): SkillbusError {
  return SkillbusError.of('UNAUTHENTICATED', message);
}
