import { randomBytes } from 'node:crypto';
import { type Attachment, ATTACHMENT_CHUNK_BYTES } from '#protocol';
import { storedFormat } from '#service-kit';
import type { Principal } from '../../call/principal.js';

/** All that is stored of an attachment but its bytes. */
export interface AttachmentRecord extends Principal {
  id: string;
  /** The record of a deleted attachment stays until it expires, so a resent write still finds it. */
  state: 'uploading' | 'ready' | 'deleted';
  name: string;
  media_type: string;
  /** During an upload, the room that is reserved for it. */
  size: number;
  /** Set if the uploader stated the size at the start. */
  size_is_fixed?: true;
  /** No chunk has this index or a higher one. */
  chunks: number;
  /** Set when the upload ends. */
  sha256?: string;
  /** The request whose skill wrote it. */
  request_id?: string;
  /** The latest other requests whose handlers got it from a skill that they invoked. */
  readers?: string[];
  /** In epoch milliseconds. */
  expires_at: number;
}

export const RECORD_FORMAT = storedFormat<AttachmentRecord>('An attachment', 1);

export function newAttachmentId(): string {
  return `att_${randomBytes(16).toString('hex')}`;
}

/** An id becomes part of a subject, so nothing else may pass for one. */
export function isAttachmentId(id: string): boolean {
  return /^att_[\da-f]{32}$/.test(id);
}

export function chunksIn(bytes: number): number {
  return Math.ceil(bytes / ATTACHMENT_CHUNK_BYTES);
}

export function isOwnedBy(record: Principal, { caller, user }: Principal): boolean {
  return record.caller === caller && record.user === user;
}

export function isIn(state: AttachmentRecord['state'], record: AttachmentRecord): boolean {
  return record.state === state && record.expires_at > Date.now();
}

export function valueOf({ id, name, media_type, size }: AttachmentRecord): Attachment {
  return { attachment_id: id, name, media_type, size };
}
