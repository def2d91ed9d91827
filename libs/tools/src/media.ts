import { isJsonObject, type Json, mapValues } from '#json';

/** A block of MCP's, with its bytes in base64. */
export interface Media {
  type: 'image' | 'audio';
  mimeType: string;
  data: string;
}

/** Those that every provider reads. Any other would fail the model's whole request. */
const IMAGE_TYPES = ['image/png', 'image/jpeg', 'image/webp'] as const;

export type Image = Media & { mimeType: (typeof IMAGE_TYPES)[number] };

/** How a file of each type starts, in base64. */
const SIGNATURES: Record<Image['mimeType'], RegExp> = {
  'image/png': /^iVBORw0KGg/,
  'image/jpeg': /^\/9j\//,
  'image/webp': /^UklGR.{6}XRUJQ/,
};

/**
 * Takes the images and audio out of an output. An MCP skill has them in the lists among its fields, and
 * an HTTP skill's whole output may be an image. As text, their base64 would fill a model's context and
 * tell it nothing.
 */
export function splitMedia(output: Json): { rest: Json; media: Media[] } {
  const media: Media[] = [];
  const attach = (found: Media): string => `[attachment ${media.push(found)}, not shown as text]`;

  if (typeof output === 'string') {
    const image = imageOf(output);
    return { rest: image ? attach(image) : output, media };
  }
  if (!isJsonObject(output)) return { rest: output, media };

  const detach = (block: Json): Json => {
    if (!isJsonObject(block)) return block;
    const { type, resource } = block;
    if (type === 'resource' && isJsonObject(resource)) {
      const { mimeType, blob } = resource;
      const found = typeof mimeType === 'string' && mediaOf(mimeType.split('/')[0], mimeType, blob);
      return found ? { ...block, resource: { ...resource, blob: attach(found) } } : block;
    }
    const found = mediaOf(type, block.mimeType, block.data);
    return found ? { ...block, data: attach(found) } : block;
  };
  const rest = mapValues(output, (value) => (Array.isArray(value) ? value.map(detach) : value));
  return { rest, media };
}

/** Undefined unless the bytes are an image that every provider reads. */
export function imageOf(base64: string): Media | undefined {
  const mimeType = IMAGE_TYPES.find((type) => SIGNATURES[type].test(base64));
  return mediaOf('image', mimeType, base64);
}

export function imagesIn(media: Media[]): Image[] {
  return media.filter((each): each is Image => IMAGE_TYPES.some((type) => type === each.mimeType));
}

function mediaOf(type?: Json, mimeType?: Json, data?: Json): Media | undefined {
  const isMedia =
    (type === 'image' || type === 'audio') &&
    typeof mimeType === 'string' &&
    typeof data === 'string' &&
    data.length % 4 === 0 &&
    /^[A-Za-z0-9+/]+={0,2}$/.test(data);
  return isMedia ? { type, mimeType, data } : undefined;
}
