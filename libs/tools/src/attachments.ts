import type { Attachment, InvokeOptions, Skillbus } from '#client';
import { MEBIBYTE } from '#protocol';
import { imageOf } from './media.js';
import type { ToolOutcome } from './outcome.js';

/** In base64 that is 5 MB, the least that any provider allows. */
const MAX_IMAGE_BYTES = 3_750_000;
const MAX_IMAGES = 10;
const MAX_BYTES_IN_ALL = 6 * MEBIBYTE;

/** Adds the images among an outcome's attachments to its `media`. Any other file stays a reference. */
export async function withImages(
  outcome: ToolOutcome,
  client: Skillbus,
  owner: Pick<InvokeOptions, 'user' | 'userToken'>,
): Promise<ToolOutcome> {
  const wanted = showable(outcome.attachments);
  if (wanted.length === 0) return outcome;
  const loaded = await Promise.all(
    wanted.map((file) =>
      client.attachments.read(file, owner).then(
        (bytes) => imageOf(Buffer.from(bytes).toString('base64')),
        // The call has succeeded, and the model must hear that.
        () => undefined,
      ),
    ),
  );
  const images = loaded.filter((image) => image !== undefined);
  if (images.length === 0) return outcome;
  const names = wanted.filter((_, index) => loaded[index]).map(({ name }) => JSON.stringify(name));
  const text = `${outcome.text}\nShown as images: ${names.join(', ')}.`;
  return { ...outcome, text, media: [...outcome.media, ...images] };
}

function showable(attachments: Attachment[]): Attachment[] {
  let bytes = 0;
  return attachments
    .filter(({ media_type, size }) => media_type.startsWith('image/') && size <= MAX_IMAGE_BYTES)
    .filter(({ size }, index) => index < MAX_IMAGES && (bytes += size) <= MAX_BYTES_IN_ALL);
}
