import { createHmac, randomBytes } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { MeshKey } from '#mesh-state';
import { type AuditRecord, type EndUser, SkillbusError, type UserSelector } from '#protocol';
import { inGroups } from '../database/in-groups.js';
import { insertRows } from '../database/insert-rows.js';
import type { Connection, Wrapped } from '../database/schema.js';
import { DAY, MINUTE } from '../statistics/slots.js';
import { beginningOf, isErased, marksSince } from './erasure-marks.js';
import { erasedRecord, factsOf, ownerOf } from './facts.js';
import { type DataKey, NO_KEY, openBytes, type StoredRecord } from './stored-record.js';
import { unwrap, wrap } from './wrapping.js';

const KEY_BYTES = 32;
const ID_BYTES = 12;

/** What the mesh's key wraps in `audit_keys`. The names go with the key when it is destroyed. */
export interface KeyContent extends EndUser {
  /** In base64. */
  secret: string;
}

/** Something to seal. */
export interface Owned {
  owner: EndUser;
  /** When its request began. */
  began: number;
}

interface OwnersKey extends DataKey {
  owner: EndUser;
}

/**
 * The keys of the trail: one for each end user, and one for each day's records that have none.
 * Every use reads a key's row, so no replica goes on with a key that another has destroyed.
 */
export class Keyring {
  readonly #hashKey: Buffer;
  readonly #hashes = new LRUCache<string, string>({ max: 10_000, ttl: MINUTE, ttlAutopurge: true });
  readonly #unwrapped = new LRUCache<string, OwnersKey>({
    max: 10_000,
    ttl: MINUTE,
    ttlAutopurge: true,
  });

  constructor(
    readonly meshKey: MeshKey,
    hashKey: Buffer,
  ) {
    this.#hashKey = hashKey;
  }

  /** A keyed hash in hex, by which a personal value is found. It outlasts a rotation. */
  hash(field: string, value: string): string {
    // As UTF-8, two different lone surrogates would be the same bytes.
    const text = JSON.stringify([field, value]);
    return createHmac('sha256', this.#hashKey).update(text).digest('hex').slice(0, 32);
  }

  /** Names and ids of people, which come again and again, share one kind of hash. */
  hashName(name: string): string {
    let hash = this.#hashes.get(name);
    if (hash === undefined) this.#hashes.set(name, (hash = this.hash('name', name)));
    return hash;
  }

  hashUser({ user, person }: EndUser): EndUser {
    return {
      user: user === undefined ? undefined : this.hashName(user),
      person: person === undefined ? undefined : this.hashName(person),
    };
  }

  hashSelector({ users, persons }: UserSelector): UserSelector {
    const hashAll = (names: string[]): string[] => names.map((name) => this.hashName(name));
    return { users: hashAll(users), persons: hashAll(persons) };
  }

  /**
   * The key for each item, which is made if need be, or undefined if its user was erased since it
   * began. The transaction must have the writers' lock, as an erasure's has.
   */
  async keysFor(transaction: Connection, items: Owned[]): Promise<(DataKey | undefined)[]> {
    const earliest = items.reduce((least, { began }) => Math.min(least, began), Date.now());
    const marks = await marksSince(transaction, earliest);
    const wanted = new Map<string, Owned & KeyPlace>();
    const places = items.map(({ owner, began }) => {
      if (marks.length > 0 && isErased(marks, this.hashUser(owner), began)) return undefined;
      const place = this.placeOf({ owner, began });
      const name = nameOf(place);
      if (!wanted.has(name)) wanted.set(name, { owner, began, ...place });
      return name;
    });

    const keys = await this.keysAt(transaction, [...wanted.values()]);
    const values: unknown[] = [];
    for (const [name, { owner, began, user_hash, person_hash }] of wanted) {
      if (keys.has(name)) continue;
      const key = { id: randomBytes(ID_BYTES).toString('hex'), secret: randomBytes(KEY_BYTES) };
      const content: KeyContent = { ...owner, secret: key.secret.toString('base64') };
      const { wrapped, wrapped_by } = wrap(this.meshKey, 'audit_keys', key.id, content);
      values.push(key.id, wrapped, wrapped_by, user_hash, person_hash, began);
      keys.set(name, key);
    }
    await insertRows(transaction, {
      into: 'audit_keys',
      columns: ['id', 'wrapped', 'wrapped_by', 'user_hash', 'person_hash', 'began'],
      values,
    });
    return places.map((name) => (name === undefined ? undefined : keys.get(name)));
  }

  /** How a key is found. Random nonces are safe for some billions of records, hence one for each day. */
  placeOf({ owner, began }: Owned): KeyPlace {
    const { user = `day ${Math.floor(began / DAY)}`, person = '' } = this.hashUser(owner);
    return { user_hash: user, person_hash: person };
  }

  /** The keys with these ids. One that was destroyed is left out. */
  async keysWith(database: Connection, ids: Iterable<string>): Promise<Map<string, DataKey>> {
    const wanted = new Set(ids);
    wanted.delete(NO_KEY);
    const rows = await inGroups(wanted, (some) =>
      database
        .selectFrom('audit_keys')
        .select(['id', 'wrapped', 'wrapped_by'])
        .where('id', 'in', some)
        .execute(),
    );
    if (rows.length < wanted.size) {
      throw SkillbusError.of(
        'UNAVAILABLE',
        'The key of an audit record is not in the database. After a restore, the audit service ' +
          "reads it from the archive's folder keys/. If this lasts, look in that service's log.",
      );
    }
    return new Map(rows.flatMap((row) => this.keyIn(row) ?? []).map((key) => [key.id, key]));
  }

  /** The records, in the same order. Of an erased one it gives the bare facts. */
  async open(database: Connection, rows: StoredRecord[]): Promise<AuditRecord[]> {
    const ids = rows.map(({ key_id }) => key_id ?? NO_KEY);
    const keys = await this.keysWith(database, ids);
    const marks = rows.some(({ key_id }) => key_id === null) ? await marksSince(database, 0) : [];
    return rows.map(({ body, key_id, sealed }) => {
      if (key_id === null) {
        const record = JSON.parse(body) as AuditRecord;
        const isGone = isErased(marks, this.hashUser(ownerOf(record)), beginningOf(record));
        return isGone ? erasedRecord(factsOf(record)) : record;
      }
      const key = keys.get(key_id);
      if (!key) return erasedRecord(body);
      return JSON.parse(openBytes(key, body, sealed ?? Buffer.of()).toString()) as AuditRecord;
    });
  }

  /** Undefined if the key was destroyed. */
  keyIn(row: Wrapped): OwnersKey | undefined {
    const cacheKey = `${row.id} ${String(row.wrapped_by)}`;
    const known = row.wrapped === null ? undefined : this.#unwrapped.get(cacheKey);
    if (known) return known;
    const content = unwrap(this.meshKey, 'audit_keys', row) as KeyContent | undefined;
    if (!content) return undefined;
    const { secret, ...owner } = content;
    const key = { id: row.id, secret: Buffer.from(secret, 'base64'), owner };
    this.#unwrapped.set(cacheKey, key);
    return key;
  }

  private async keysAt(database: Connection, places: KeyPlace[]): Promise<Map<string, DataKey>> {
    const rows = await inGroups(new Set(places.map(({ user_hash }) => user_hash)), (some) =>
      database
        .selectFrom('audit_keys')
        .select(['id', 'wrapped', 'wrapped_by', 'user_hash', 'person_hash'])
        .where('user_hash', 'in', some)
        .orderBy('began')
        .execute(),
    );
    const keys = new Map<string, DataKey>();
    for (const row of rows) {
      const key = this.keyIn(row);
      if (key) keys.set(nameOf(row), key);
    }
    return keys;
  }
}

interface KeyPlace {
  user_hash: string;
  person_hash: string;
}

function nameOf({ user_hash, person_hash }: KeyPlace): string {
  return user_hash + person_hash;
}
