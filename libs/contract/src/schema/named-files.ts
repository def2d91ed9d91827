import { childOf, type Json } from '#json';
import type { JsonSchema } from '../contract.js';
import { type AttachmentMapper, compileAttachmentMapper } from './attachments.js';

/**
 * Finds the files that a person has named, as `@path`, in the place of an attachment or of its id.
 * The `id` of each is its path.
 */
export function compileNamedFileMapper(schema: JsonSchema): AttachmentMapper | undefined {
  return compileAttachmentMapper(schema, (value) => {
    const text = childOf(value, 'attachment_id') ?? value;
    return typeof text === 'string' && text.startsWith('@') ? text.slice(1) : undefined;
  });
}

/** Such a file in the form that its schema admits, until it is uploaded. */
export function namedFile(path: string): Json {
  return { attachment_id: `@${path}` };
}
