import { isJsonObject, type Json } from '#json';

/** A file in a call's input or output. A caller need send only the id. */
// eslint-disable-next-line @typescript-eslint/consistent-type-definitions -- an interface is not `Json`
export type Attachment = {
  attachment_id: string;
  name: string;
  media_type: string;
  /** In bytes. */
  size: number;
};

export interface AttachmentInfo extends Attachment {
  /** Of all its bytes, in hex. */
  sha256: string;
  /** How many chunks `attachments.read` gives. */
  chunks: number;
  expires_at: string;
}

export interface AttachmentUpload {
  attachment_id: string;
  /** Every chunk but the last must have exactly this size. */
  chunk_bytes: number;
}

/** What the audit trail keeps of an attachment. */
export type AttachmentHash = Pick<AttachmentInfo, 'attachment_id' | 'sha256'>;

/** The gateway's routes for whole files. */
export const ATTACHMENTS_PATH = '/v1/attachments';

/** Small enough that a call never waits long behind one, and that its base64 is under 1 MB. */
export const ATTACHMENT_CHUNK_BYTES = 512 * 1024;

/** The length of a whole chunk in base64. */
export const MAX_CHUNK_LENGTH = 4 * Math.ceil(ATTACHMENT_CHUNK_BYTES / 3);

/** How long `attachments.finish` may take, as it reads the whole file back. */
export const FINISH_TIMEOUT_MS = 10 * 60 * 1000;

export const ATTACHMENT_OPERATIONS = [
  'attachments.create',
  'attachments.write',
  'attachments.finish',
  'attachments.get',
  'attachments.read',
  'attachments.delete',
] as const;

export type AttachmentOperation = (typeof ATTACHMENT_OPERATIONS)[number];

export function carriesChunk(operation: AttachmentOperation): boolean {
  return operation === 'attachments.read' || operation === 'attachments.write';
}

/** One of those operations, as an executor asks for it during a call. */
export interface GrantedAttachmentRequest {
  /** The `attachment_grant` of the call. */
  grant: string;
  operation: AttachmentOperation;
  request: object;
}

/** By its form alone, for whoever has no schema at hand. */
export function isAttachment(value: unknown): value is Attachment {
  if (!isJsonObject(value)) return false;
  const { attachment_id, name, media_type, size, ...others } = value as Record<string, unknown>;
  const areTexts = [attachment_id, name, media_type].every((each) => typeof each === 'string');
  return areTexts && typeof size === 'number' && Object.keys(others).length === 0;
}

/** The attachments in an output, at any depth, each once. */
export function findAttachments(output: Json): Attachment[] {
  const found = new Map<string, Attachment>();
  const visit = (value: Json): void => {
    if (isAttachment(value)) found.set(value.attachment_id, value);
    else if (typeof value === 'object') Object.values(value ?? {}).forEach(visit);
  };
  visit(output);
  return [...found.values()];
}
