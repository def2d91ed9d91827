import { Injectable } from '@nestjs/common';
import { Broker, sha256, Storage, storedFormat } from '#service-kit';
import { retryUpdate } from '../../storage/retry-update.js';
import { KeyedQueues } from './keyed-queues.js';
import { LazyStream } from './lazy-stream.js';
import { type AttachmentRecord, isAttachmentId, RECORD_FORMAT } from './record.js';

/** What one caller has in the store. */
export interface CallerTotal {
  bytes: number;
  records: number;
}

/** Gives the record's next state from its present one. It may run several times, or throw. */
type Change = (
  record: AttachmentRecord | undefined,
  held: CallerTotal,
) => AttachmentRecord | undefined;

const TOTAL_FORMAT = storedFormat<CallerTotal>("A caller's use of attachments", 1);
const PREFIX = 'mesh.attachment_records';
const UPDATE_TIMEOUT_MS = 8000;

/**
 * The records of attachments, and each caller's total. The two change in one atomic batch, so a
 * quota holds across routers, and a crash leaves no count wrong.
 */
@Injectable()
export class Records {
  private readonly stream: LazyStream;
  /** One caller's changes would only make each other start again. */
  private readonly updates = new KeyedQueues(1);

  constructor(
    private readonly storage: Storage,
    broker: Broker,
  ) {
    const config = {
      name: 'SKILLBUS_ATTACHMENT_RECORDS',
      subjects: [`${PREFIX}.>`],
      allow_atomic: true,
    };
    this.stream = new LazyStream(config, storage, broker);
  }

  async get(id: string): Promise<AttachmentRecord | undefined> {
    if (!isAttachmentId(id)) return undefined;
    return recordIn((await this.stream.get(subjectOf(id)))?.data);
  }

  /** Gives what `change` last gave. If that is undefined, the record is removed. */
  async update<Next extends AttachmentRecord | undefined>(
    { id, caller }: Pick<AttachmentRecord, 'id' | 'caller'>,
    change: (...present: Parameters<Change>) => Next,
  ): Promise<Next> {
    await this.stream.create();
    const next = await this.updates.run(caller, () =>
      retryUpdate(() => this.tryUpdate(id, caller, change), UPDATE_TIMEOUT_MS),
    );
    if (!next) await this.stream.purge(subjectOf(id));
    return next as Next;
  }

  async *all(): AsyncGenerator<AttachmentRecord> {
    let message = await this.stream.next(subjectOf('*'), 0);
    while (message) {
      const record = recordIn(message.data);
      if (record) yield record;
      // A router stopped between the two steps of a removal.
      else await this.stream.purge(message.subject);
      message = await this.stream.next(subjectOf('*'), message.sequence);
    }
  }

  private async tryUpdate(id: string, caller: string, change: Change): Promise<ReturnType<Change>> {
    const subjects = { record: subjectOf(id), total: `${PREFIX}.caller.${sha256(caller)}` };
    const [stored, total] = await Promise.all([
      this.stream.get(subjects.record),
      this.stream.get(subjects.total),
    ]);
    const before = recordIn(stored?.data);
    const held = total ? TOTAL_FORMAT.decode(total.data.toString()) : { bytes: 0, records: 0 };
    const after = change(before, held);
    if (after === before) return after;

    const sum = {
      bytes: held.bytes - bytesOf(before) + bytesOf(after),
      records: held.records - Number(Boolean(before)) + Number(Boolean(after)),
    };
    await this.storage.compareAndSetAll([
      {
        subject: subjects.record,
        after: stored?.sequence ?? 0,
        body: after ? RECORD_FORMAT.encode(after) : '',
      },
      {
        subject: subjects.total,
        after: total?.sequence ?? 0,
        body: TOTAL_FORMAT.encode(sum),
      },
    ]);
    return after;
  }
}

function subjectOf(id: string): string {
  return `${PREFIX}.id.${id}`;
}

/** A batch cannot remove a message, so it empties a record, which is then purged. */
function recordIn(data: Buffer | undefined): AttachmentRecord | undefined {
  return data?.length ? RECORD_FORMAT.decode(data.toString()) : undefined;
}

function bytesOf(record: AttachmentRecord | undefined): number {
  return record && record.state !== 'deleted' ? record.size : 0;
}
