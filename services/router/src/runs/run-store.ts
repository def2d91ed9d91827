import { Injectable, type OnModuleInit } from '@nestjs/common';
import { IDEMPOTENCY_WINDOW_MS, MAX_TIMEOUT_MS } from '#protocol';
import { isWriteConflict, Storage, storedFormat, within } from '#service-kit';
import { BucketWriter } from '../storage/bucket-writer.js';
import { ClaimBuckets } from '../storage/claim-buckets.js';
import { retryUpdate } from '../storage/retry-update.js';
import { ENTRY_OVERHEAD_BYTES, StoreQuota } from '../storage/store-quota.js';
import { JobChanges } from './job-changes.js';
import { jobStateOf } from './job-view.js';
import { isJobRecord, type JobRecord, type RunRecord } from './run-record.js';
import {
  callerTokenOf,
  ensureRunStream,
  JOB_HEADER,
  RUN_STREAM,
  runSubject,
} from './run-stream.js';
import { Run, RunInterrupted } from './run.js';

const FORMAT = storedFormat<RunRecord>('A run', 1);

/** Long enough for a leader election, and short enough for a caller to wait. */
const KEEP_TRYING_MS = 10_000;

export interface StoredRun<Record extends RunRecord = RunRecord> {
  record: Record;
  revision: number;
  /** The length that its caller has been charged for. */
  size: number;
}

/** Every write is a compare-and-set, so of two routers that hold one run only one can go on. */
@Injectable()
export class RunStore implements OnModuleInit {
  readonly quota: StoreQuota;
  private readonly writer: BucketWriter;

  constructor(
    private readonly storage: Storage,
    private readonly changes: JobChanges,
    buckets: ClaimBuckets,
  ) {
    this.quota = new StoreQuota('runs', IDEMPOTENCY_WINDOW_MS, storage, buckets);
    this.writer = new BucketWriter(storage);
  }

  onModuleInit(): Promise<void> {
    return ensureRunStream(this.storage);
  }

  async read(id: string): Promise<StoredRun | undefined> {
    const entry = await this.readText(id);
    if (!entry) return undefined;
    return { record: FORMAT.decode(entry.text), revision: entry.revision, size: entry.text.length };
  }

  async readJob(id: string): Promise<StoredRun<JobRecord> | undefined> {
    const stored = await this.read(id);
    return stored && isJobRecord(stored.record) ? { ...stored, record: stored.record } : undefined;
  }

  /** A run to work on. Without a revision it is new, and its first save creates it. */
  open<Record extends RunRecord>(
    {
      record,
      revision = 0,
      size = 0,
    }: Pick<StoredRun<Record>, 'record'> & Partial<StoredRun<Record>>,
    callerId: string,
  ): Run<Record> {
    let stored = { record, revision, size };
    return new Run(record, async () => {
      stored = await this.put(stored, callerId);
    });
  }

  create(record: JobRecord): Promise<StoredRun<JobRecord>> {
    return this.put({ record, revision: 0, size: 0 }, record.request.key.caller.id);
  }

  /** Changes a job that a router may be driving. That router's next save then fails. */
  change(id: string, edit: (job: JobRecord) => JobRecord): Promise<JobRecord | undefined> {
    return retryUpdate(async () => {
      const stored = await this.readJob(id);
      if (!stored) return undefined;
      const record = edit(stored.record);
      if (record !== stored.record)
        await this.put({ ...stored, record }, record.request.key.caller.id);
      return record;
    }, KEEP_TRYING_MS);
  }

  private async put<Record extends RunRecord>(
    { record, revision, size }: StoredRun<Record>,
    callerId: string,
  ): Promise<StoredRun<Record>> {
    if (isJobRecord(record)) record.updated_at = Date.now();
    const text = FORMAT.encode(record);
    const written = await this.write(record, text, revision, callerId);
    // A pipeline's record lasts only while it runs.
    if (isJobRecord(record) && text.length > size) {
      this.quota.charge(callerId, text.length - size + (revision === 0 ? ENTRY_OVERHEAD_BYTES : 0));
    }
    return { record, revision: written, size: Math.max(size, text.length) };
  }

  private async write(
    record: RunRecord,
    body: string,
    after: number,
    callerId: string,
  ): Promise<number> {
    const { id } = record;
    const subject = runSubject(id, callerTokenOf(callerId));
    const message = { subject, after, body, headers: headersOf(record), ttlMs: lifetimeOf(record) };
    const isAtRest = isJobRecord(record) && (record.wait ?? record.ended_at) !== undefined;
    const attempt = async (): Promise<number | 'lost'> => {
      try {
        return await this.writer.write(message, callerId);
      } catch (error) {
        if (!isWriteConflict(error)) throw error;
        // An earlier copy of this very write may have been stored without its answer arriving.
        const found = await this.readText(id);
        return found?.text === body ? found.revision : 'lost';
      }
    };
    const writing = retryUpdate(attempt, KEEP_TRYING_MS);
    const revision = await within(KEEP_TRYING_MS, writing).catch(() => undefined);
    if (typeof revision !== 'number') throw new RunInterrupted(revision ?? 'unsaved');
    if (isJobRecord(record)) this.changes.announce(id, isAtRest);
    return revision;
  }

  private async readText(id: string): Promise<{ text: string; revision: number } | undefined> {
    const { streams } = await this.storage.manager();
    const message = await streams.getMessage(RUN_STREAM, { last_by_subj: runSubject(id, '*') });
    return message ? { text: message.string(), revision: message.seq } : undefined;
  }
}

function headersOf(record: RunRecord): Record<string, string> {
  if (!isJobRecord(record)) return {};
  const { domain, skill } = record.request;
  return { [JOB_HEADER]: `${jobStateOf(record)} ${domain} ${skill}` };
}

function lifetimeOf(record: RunRecord): number | undefined {
  // A pipeline's record must outlast its claim, which is concluded up to an hour later.
  if (!isJobRecord(record))
    return record.has_begun ? IDEMPOTENCY_WINDOW_MS + 2 * MAX_TIMEOUT_MS : 0;
  if (record.ended_at !== undefined) return IDEMPOTENCY_WINDOW_MS;
  // If its router died before queueing it, it was never accepted, and no router will ever end it.
  const mayBeOrphan = record.lease === undefined;
  return mayBeOrphan ? record.expires_at - record.created_at + IDEMPOTENCY_WINDOW_MS : undefined;
}
