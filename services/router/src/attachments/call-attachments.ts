import { Injectable } from '@nestjs/common';
import { type AttachmentMapper, attachmentsIn, type Violation } from '#contract';
import { type Json, pointerTo } from '#json';
import { type AttachmentHash, SkillbusError } from '#protocol';
import { Logger } from '#service-kit';
import type { Principal } from '../call/principal.js';
import { mayPassIn } from './access.js';
import { NOT_AN_ATTACHMENT } from './messages.js';
import { type AttachmentRecord, isIn, valueOf } from './store/record.js';
import { Records } from './store/records.js';

const MAX_ATTACHMENTS = 100;
const MAX_READERS = 32;
/** A life is extended by this much more than was asked, so that the next calls need not extend it. */
const EXTENSION_SLACK_MS = 60_000;

export interface Use {
  owner: Principal;
  /** For a replay: the original caller, whose attachments may be used too. */
  replayedCaller?: string;
  /** If it is set, the bytes must still be there, and are kept at least until then. */
  keepUntil?: number;
  /** With `keepUntil`: a request whose handler may read the attachments from now on. */
  reader?: string;
}

type Resolved =
  { ok: true; value: Json; hashes: AttachmentHash[] } | { ok: false; violations: Violation[] };

/** Looks up the attachments in a call's input or output. */
@Injectable()
export class CallAttachments {
  constructor(
    private readonly records: Records,
    private readonly logger: Logger,
  ) {}

  /** The value with the true name, type and size of each. Throws `UNAVAILABLE` if the store fails. */
  async resolve(mapper: AttachmentMapper, value: Json, use: Use): Promise<Resolved> {
    const found = attachmentsIn(mapper, value);
    const ids = [...new Set(found.map(({ id }) => id))];
    if (ids.length > MAX_ATTACHMENTS) {
      const message = `has ${ids.length} attachments, and the limit is ${MAX_ATTACHMENTS}`;
      return { ok: false, violations: [{ path: '', message: `The value ${message}` }] };
    }

    const looked = await Promise.all(ids.map((id) => this.lookUp(id, use))).catch(
      (err: unknown) => {
        this.logger.warn({ err }, "Could not look up a call's attachments");
        throw SkillbusError.of('UNAVAILABLE', 'The store of attachments did not answer.');
      },
    );
    const records = new Map(looked.flatMap((record) => (record ? [[record.id, record]] : [])));
    const violations = found
      .filter(({ id }) => !records.has(id))
      .slice(0, MAX_ATTACHMENTS)
      .map(({ path }) => ({ path: pointerTo(path), message: NOT_AN_ATTACHMENT }));
    if (violations.length > 0) return { ok: false, violations };

    return {
      ok: true,
      value: mapper(value, ({ id, value: sent }) => {
        const record = records.get(id);
        return record ? valueOf(record) : sent;
      }),
      hashes: [...records].map(([attachment_id, { sha256 = '' }]) => ({ attachment_id, sha256 })),
    };
  }

  private async lookUp(id: string, use: Use): Promise<AttachmentRecord | undefined> {
    const { owner, replayedCaller, keepUntil, reader } = use;
    const record = await this.records.get(id);
    if (!record?.sha256 || !mayPassIn(record, owner, replayedCaller)) return undefined;
    if (keepUntil === undefined) return record;

    const keep = (now?: AttachmentRecord): AttachmentRecord | undefined =>
      now && isIn('ready', now) ? withReader(lastingUntil(now, keepUntil), reader) : now;
    const kept = keep(record) === record ? record : await this.records.update(record, keep);
    return kept && isIn('ready', kept) ? kept : undefined;
  }
}

function lastingUntil(record: AttachmentRecord, until: number): AttachmentRecord {
  return record.expires_at < until ? { ...record, expires_at: until + EXTENSION_SLACK_MS } : record;
}

function withReader(record: AttachmentRecord, reader?: string): AttachmentRecord {
  const { request_id, readers = [] } = record;
  if (reader === undefined || reader === request_id || readers.includes(reader)) return record;
  return { ...record, readers: [...readers, reader].slice(-MAX_READERS) };
}
