import { Injectable } from '@nestjs/common';
import { type AttachmentInfo, type OutputOf, type ParsedRequest, SkillbusError } from '#protocol';
import { type Access, mayRead } from './access.js';
import { noSuchAttachment } from './messages.js';
import { Contents } from './store/contents.js';
import { type AttachmentRecord, chunksIn, isIn, valueOf } from './store/record.js';
import { Records } from './store/records.js';

@Injectable()
export class Downloads {
  constructor(
    private readonly records: Records,
    private readonly contents: Contents,
  ) {}

  async get(access: Access, request: ParsedRequest<'attachments.get'>): Promise<AttachmentInfo> {
    const record = await this.find(access, request.attachment_id);
    const { sha256 = '', size, expires_at } = record;
    const expiry = new Date(expires_at).toISOString();
    return { ...valueOf(record), sha256, chunks: chunksIn(size), expires_at: expiry };
  }

  async read(
    access: Access,
    { attachment_id, index }: ParsedRequest<'attachments.read'>,
  ): Promise<OutputOf<'attachments.read'>> {
    const record = await this.find(access, attachment_id);
    const count = chunksIn(record.size);
    if (index >= count) {
      throw SkillbusError.of('BAD_REQUEST', `This attachment has ${count} chunks, counted from 0.`);
    }
    const bytes = await this.contents.read(record, index);
    if (!bytes) throw noSuchAttachment(attachment_id);
    return { data: bytes.toString('base64') };
  }

  private async find(access: Access, id: string): Promise<AttachmentRecord> {
    const record = await this.records.get(id);
    if (record && isIn('ready', record) && mayRead(access, record)) return record;
    throw noSuchAttachment(id);
  }
}
