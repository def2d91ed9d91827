import {
  type Attachment,
  type AttachmentInfo,
  type AttachmentUpload,
  MAX_CHUNK_LENGTH,
} from '../attachments.js';
import { integer, matching, text } from './fields.js';
import { operation, output } from './operation.js';

const common = { service: 'router', roles: ['agent', 'publisher'], repeatable: true } as const;

const attachment_id = text().describe('Which attachment.');
const index = integer(0).describe('Which chunk, counting from 0.');

export const ATTACHMENTS = {
  'attachments.create': operation({
    ...common,
    summary: 'Begin to upload an attachment in chunks.',
    request: {
      name: matching(/^[^\p{Cc}]{1,255}$/u, "a file's name, of 1 to 255 characters").describe(
        "The file's name. Any folders before it are dropped.",
      ),
      media_type: matching(
        /^[\w.+-]{1,64}\/[\w.+-]{1,127} *(;.{0,255})?$/,
        'a media type, such as application/pdf',
      )
        .optional()
        .describe("Without it, the name's extension decides."),
      size: integer(0)
        .optional()
        .describe('The size in bytes, if it is known. A file that cannot fit is refused at once.'),
    },
    output: output<AttachmentUpload>('`{attachment_id, chunk_bytes}`.'),
  }),

  'attachments.write': operation({
    ...common,
    summary: 'Upload one chunk.',
    request: {
      attachment_id,
      index,
      data: text(MAX_CHUNK_LENGTH).describe(
        'The bytes, in base64. Every chunk but the last has `chunk_bytes` of them.',
      ),
    },
    output: output<null>('`null`.'),
  }),

  'attachments.finish': operation({
    ...common,
    summary: 'End an upload. The attachment can then be used, and no longer changed.',
    request: {
      attachment_id,
      size: integer(0).describe('How many bytes were uploaded.'),
      sha256: matching(/^[\da-f]{64}$/, 'a SHA-256 in lower-case hex')
        .optional()
        .describe('The hash of all the bytes. The upload is refused if the stored ones differ.'),
    },
    output: output<Attachment>('`{attachment_id, name, media_type, size}`.'),
  }),

  'attachments.get': operation({
    ...common,
    summary: 'Describe an attachment.',
    request: { attachment_id },
    output: output<AttachmentInfo>('The same, with `sha256`, `chunks` and `expires_at`.'),
  }),

  'attachments.read': operation({
    ...common,
    summary: 'Download one chunk.',
    request: { attachment_id, index },
    output: output<{ data: string }>('`{data}`, in base64.'),
  }),

  'attachments.delete': operation({
    ...common,
    summary: 'Delete an attachment, or give up an upload.',
    request: { attachment_id },
    output: output<null>('`null`.'),
  }),
};
