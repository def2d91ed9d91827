import { Injectable } from '@nestjs/common';
import type { Caller } from '#protocol';
import { sha256, storedFormat } from '#service-kit';
import { ClaimStore } from '../idempotency/claim-store.js';
import { ClaimBuckets } from '../storage/claim-buckets.js';
import { retryUpdate } from '../storage/retry-update.js';
import { ENTRY_OVERHEAD_BYTES } from '../storage/store-quota.js';
import type { AckId } from './ack-id.js';
import { type History, unexpired, withAcknowledgement } from './write-history.js';

const FORMAT = storedFormat<{ writes: History }>("A write's history", 1);
const KEEP_TRYING_MS = 10_000;

interface StoredHistory {
  history: History;
  /** Rejects if the history has changed since it was read. */
  replace(history: History): Promise<unknown>;
}

/** Kept beside the claims, and like them changed only by compare-and-set. */
@Injectable()
export class WriteHistories {
  constructor(
    private readonly buckets: ClaimBuckets,
    private readonly claims: ClaimStore,
  ) {}

  async read(caller: Caller, identity: string): Promise<StoredHistory> {
    const id = `history.${sha256(`${caller.id} ${identity}`)}`;
    const { value, revision } = await this.buckets.read(id);
    const isNew = value === undefined;
    const writes = isNew ? [] : FORMAT.decode(value).writes;
    return {
      history: unexpired(writes, Date.now()),
      replace: async (next) => {
        const { quota } = this.claims;
        const refused = isNew && (await quota.refusalFor(caller.id));
        if (refused) throw refused;
        const text = FORMAT.encode({ writes: next });
        await this.buckets.write(id, text, revision, caller.id);
        if (isNew) quota.charge(caller.id, ENTRY_OVERHEAD_BYTES + text.length);
      },
    };
  }

  /** A history lasts for a day after its last change, and a job may take longer. */
  renew(caller: Caller, { identity }: AckId): Promise<void> {
    return retryUpdate(async () => {
      const stored = await this.read(caller, identity);
      if (stored.history.length > 0) await stored.replace(stored.history);
    }, KEEP_TRYING_MS);
  }

  acknowledge(caller: Caller, { identity, writeId, callId }: AckId): Promise<void> {
    return retryUpdate(async () => {
      const stored = await this.read(caller, identity);
      const write = stored.history.find(({ id }) => id === writeId);
      if (!write || write.acknowledged) return;
      await stored.replace(withAcknowledgement(stored.history, writeId, callId));
    }, KEEP_TRYING_MS);
  }
}
