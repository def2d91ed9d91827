import mime from 'mime';
import { Injectable } from '@nestjs/common';
import {
  type Attachment,
  ATTACHMENT_CHUNK_BYTES,
  type AttachmentUpload,
  MEBIBYTE,
  type ParsedRequest,
  SkillbusError,
} from '#protocol';
import { type Access, mayChange } from './access.js';
import { AttachmentConfig } from './attachment.config.js';
import { noSuchAttachment } from './messages.js';
import { requireRecord, requireSize, reserve } from './quota.js';
import { ChunkStore } from './store/chunk-store.js';
import { Contents } from './store/contents.js';
import { type AttachmentRecord, chunksIn, isIn, newAttachmentId, valueOf } from './store/record.js';
import { Records } from './store/records.js';

/** An upload that gets no chunk for half of this, or at most for all of it, is given up. */
const UPLOAD_LEASE_MS = 30 * 60 * 1000;
/** A file of unknown size reserves room ahead, so that few of its chunks change its record. */
const MOST_RESERVED_AHEAD = 32 * MEBIBYTE;

/** Takes a file in chunks. Any router can take any chunk, and each request may be sent twice. */
@Injectable()
export class Uploads {
  constructor(
    private readonly records: Records,
    private readonly contents: Contents,
    private readonly store: ChunkStore,
    private readonly config: AttachmentConfig,
  ) {}

  async create(
    { caller, user, call }: Access,
    request: ParsedRequest<'attachments.create'>,
  ): Promise<AttachmentUpload> {
    const { size = 0 } = request;
    requireSize(size, this.config);
    const name = fileNameOf(request.name);
    const created: AttachmentRecord = {
      id: newAttachmentId(),
      state: 'uploading',
      caller,
      user,
      name,
      media_type: mediaTypeOf(request.media_type, name),
      size,
      size_is_fixed: request.size === undefined ? undefined : true,
      chunks: chunksIn(size),
      request_id: call?.request_id,
      expires_at: Date.now() + UPLOAD_LEASE_MS,
    };
    const usage = await this.store.usage();
    await this.records.update(created, (present, held) => {
      if (present) return present;
      requireRecord(held);
      reserve({ needed: size, wanted: size }, held, usage, this.config);
      return created;
    });
    return { attachment_id: created.id, chunk_bytes: ATTACHMENT_CHUNK_BYTES };
  }

  async write(access: Access, request: ParsedRequest<'attachments.write'>): Promise<null> {
    const { attachment_id, index, data } = request;
    const bytes = Buffer.from(data, 'base64');
    if (bytes.length !== Buffer.byteLength(data, 'base64') || bytes.length === 0) {
      throw SkillbusError.of('BAD_REQUEST', 'The data of a chunk must be base64, and not empty.');
    }
    const record = requireUpload(attachment_id, await this.find(access, attachment_id));
    const end = index * ATTACHMENT_CHUNK_BYTES + bytes.length;
    const isLeaseShort = record.expires_at - Date.now() < UPLOAD_LEASE_MS / 2;
    if (end > record.size || isLeaseShort) await this.renew(record, end);
    await this.contents.write(record, index, bytes);
    return null;
  }

  async finish(access: Access, request: ParsedRequest<'attachments.finish'>): Promise<Attachment> {
    const { attachment_id, size } = request;
    const found = await this.find(access, attachment_id);
    if (found && isIn('ready', found)) return valueOf(found);
    const record = requireUpload(attachment_id, found);
    if (record.size_is_fixed ? size !== record.size : size > record.size) {
      throw refusal(`The upload was to have ${record.size} bytes, not ${size}.`);
    }
    const sha256 = await this.contents.hash(record, size);
    if (sha256 !== (request.sha256 ?? sha256)) {
      throw refusal(
        `The bytes that arrived have the SHA-256 ${sha256}, not the one that was sent.`,
      );
    }

    const expires_at = Math.max(
      Date.now() + this.config.attachmentTtlMs,
      access.call?.keep_until ?? 0,
    );
    const ready = await this.records.update(record, (present) =>
      present?.state === 'ready'
        ? present
        : { ...requireUpload(attachment_id, present), state: 'ready', size, sha256, expires_at },
    );
    return valueOf(ready);
  }

  private async find(access: Access, id: string): Promise<AttachmentRecord | undefined> {
    const record = await this.records.get(id);
    return record && mayChange(access, record) ? record : undefined;
  }

  /** Extends the lease, and reserves room for `end` bytes. */
  private async renew(record: AttachmentRecord, end: number): Promise<void> {
    if (record.size_is_fixed && end > record.size) {
      throw refusal(`The upload was to have ${record.size} bytes, and has more.`);
    }
    requireSize(end, this.config);
    const usage = await this.store.usage();
    await this.records.update(record, (present, held) => {
      const upload = requireUpload(record.id, present);
      const needed = end - upload.size;
      const wanted = needed + Math.min(upload.size, MOST_RESERVED_AHEAD);
      const more = needed > 0 ? reserve({ needed, wanted }, held, usage, this.config) : 0;
      const size = Math.min(upload.size + more, this.config.maxAttachmentBytes);
      return { ...upload, size, chunks: chunksIn(size), expires_at: Date.now() + UPLOAD_LEASE_MS };
    });
  }
}

function requireUpload(id: string, record: AttachmentRecord | undefined): AttachmentRecord {
  if (record && isIn('uploading', record)) return record;
  if (record?.state !== 'ready') throw noSuchAttachment(id);
  throw SkillbusError.of('CONFLICT', 'This upload has ended, and an attachment never changes.');
}

function refusal(cause: string): SkillbusError {
  return SkillbusError.of('BAD_REQUEST', `${cause} Upload the file again.`);
}

/** A name that is safe to save a file under: it has no folder, and nothing that hides its extension. */
function fileNameOf(sent: string): string {
  const name = sent.replace(/^.*[/\\]/s, '').replace(/\p{Bidi_Control}/gu, '');
  return /^[.\s]*$/.test(name) ? 'file' : name.toWellFormed();
}

function mediaTypeOf(sent: string | undefined, name: string): string {
  const type = sent?.replace(/ *(;.*)?$/, '').toLowerCase() ?? mime.getType(name);
  return type ?? 'application/octet-stream';
}
