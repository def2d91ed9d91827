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

/** One of those operations, as an executor asks for it during a call. */
export interface GrantedAttachmentRequest {
  /** The `attachment_grant` of the call. */
  grant: string;
  operation: AttachmentOperation;
  request: object;
}
