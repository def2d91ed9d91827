import pLimit from 'p-limit';
import type { KV } from '@nats-io/kv';
import { Injectable } from '@nestjs/common';
import type { AccountOwner, ConnectedAccount } from '#protocol';
import {
  isWriteConflict,
  roomForNewEntries,
  Storage,
  storedFormat,
  storeIsFull,
  usageOf,
} from '#service-kit';
import { changesIn } from '../catalog/changes.js';
import { MeshKey, UnsealError } from '../sealing/mesh-key.js';

const ACCOUNTS_BUCKET = 'skillbus_connections';

const REMOVALS_AT_ONCE = 64;
const HASH_LENGTH = 32;
const FORMAT = storedFormat<StoredAccount>('A connected account', 1);

export interface Tokens {
  access_token: string;
  refresh_token?: string;
  /** In epoch milliseconds. Both are absent if the provider did not say when the token expires. */
  refresh_at?: number;
  expires_at?: number;
}

export interface StoredAccount extends Omit<ConnectedAccount, 'id' | 'state'> {
  /** That of the connection when the user connected. */
  generation: string;
  /** New each time that the user connects. */
  grant: string;
  /** Absent once the provider has refused them. */
  tokens?: Tokens;
  /** Until then, one router refreshes the tokens, or has just failed to. No other may try. */
  refresh?: { until: number; failed?: true };
  /** When they were last refreshed only to learn whether they still work. */
  checked_at?: number;
}

export interface AccountEntry {
  id: string;
  /** 0 if there never was one. */
  revision: number;
  /** Absent if there is none, or if it was sealed with a key that has been abandoned. */
  account?: StoredAccount;
}

/** End users' tokens, each sealed for its own place in the bucket. Every write is a compare-and-set. */
@Injectable()
export class AccountStore {
  private opened?: KV;

  constructor(
    private readonly storage: Storage,
    private readonly key: MeshKey,
  ) {}

  /** It begins with the user's own hash, so that all of one user's accounts can be found. */
  idOf(connection: string, { user, person, caller }: AccountOwner): string {
    const parts = person === undefined ? [['user', user], caller?.id] : [['person', person], null];
    const hashes = parts.map((part) => this.key.hash(JSON.stringify(part)).slice(0, HASH_LENGTH));
    return [...hashes, connection].join('.');
  }

  async read(id: string): Promise<AccountEntry> {
    const stored = await (await this.bucket()).get(id);
    return { id, revision: stored?.revision ?? 0, account: this.open(id, stored?.string() ?? '') };
  }

  /** Gives the new entry, or undefined if another writer came first. */
  async write(
    { id, revision }: AccountEntry,
    account: StoredAccount,
  ): Promise<AccountEntry | undefined> {
    const bucket = await this.bucket();
    const sealed = this.key.seal(contextOf(id), FORMAT.encode(account));
    try {
      return { id, account, revision: await bucket.put(id, sealed, { previousSeq: revision }) };
    } catch (error) {
      if (isWriteConflict(error)) return undefined;
      throw error;
    }
  }

  /** New accounts leave room, so that a refreshed token can always be stored. */
  async requireRoom(): Promise<void> {
    const usage = await usageOf(this.storage, 'connections');
    if (roomForNewEntries(usage) <= 0) throw storeIsFull('connections', usage);
  }

  /** It leaves a marker, so that no restore or old link brings the account back. */
  async remove(id: string): Promise<void> {
    await (await this.bucket()).delete(id);
  }

  /** Gives how many there were. It needs no key. */
  async removeAll(connection: string): Promise<number> {
    const ids: string[] = [];
    for await (const { key, value } of this.sealedEntries(`*.*.${connection}`)) {
      if (value.length > 0) ids.push(key);
    }
    await pLimit(REMOVALS_AT_ONCE).map(ids, (id) => this.remove(id));
    return ids.length;
  }

  /** The entries whose ids match a NATS subject, in the order in which they last changed. */
  async *entries(ids: string, afterRevision = 0): AsyncGenerator<AccountEntry> {
    for await (const { key, value, sequence } of this.sealedEntries(ids, afterRevision)) {
      yield { id: key, revision: sequence, account: this.open(key, value.toString()) };
    }
  }

  async *sealedEntries(ids: string, afterRevision = 0): ReturnType<typeof changesIn> {
    await this.bucket();
    yield* changesIn(this.storage, ACCOUNTS_BUCKET, afterRevision, ids);
  }

  /** Undefined if the text is empty, or was not sealed for this id with the mesh's key. */
  open(id: string, sealed: string): StoredAccount | undefined {
    if (sealed === '') return undefined;
    try {
      return FORMAT.decode(this.key.open(contextOf(id), sealed));
    } catch (error) {
      if (error instanceof UnsealError) return undefined;
      throw error;
    }
  }

  /** Made on first use, as most meshes have no connection. */
  private async bucket(): Promise<KV> {
    return (this.opened ??= await this.storage.bucket(ACCOUNTS_BUCKET));
  }
}

function contextOf(id: string): string {
  return `${ACCOUNTS_BUCKET} ${id}`;
}
