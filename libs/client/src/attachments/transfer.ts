import { createHash } from 'node:crypto';
import { Readable } from 'node:stream';
import type {
  Attachment,
  AttachmentInfo,
  AttachmentOperation,
  OutputOf,
  RequestOf,
} from '#protocol';
import { mapAhead, splitInto } from './streams.js';

/** Makes one request about an attachment. It gives the output, or throws the refusal. */
export type AskMesh = <Name extends AttachmentOperation>(
  operation: Name,
  request: RequestOf<Name>,
) => Promise<OutputOf<Name>>;

/** An attachment, or only its id. */
export type AttachmentReference = string | Pick<Attachment, 'attachment_id'>;

type Piece = string | Uint8Array;

export interface NewAttachment {
  name: string;
  /** Default: the type that goes with the name's extension. */
  mediaType?: string;
  /** Text, bytes, a `Blob`, or any stream or iterable of text or bytes. Text is stored as UTF-8. */
  data: Piece | Blob | Iterable<Piece> | AsyncIterable<Piece>;
  /** The size of a stream in bytes, if it is known. One that cannot fit is then refused at once. */
  size?: number;
}

export interface Download extends AttachmentInfo {
  /** Fetched as it is read. It throws in place of its last chunk if the hash does not match. */
  body: AsyncIterable<Uint8Array>;
}

/** One chunk is on its way while another is being stored or used. */
const CHUNKS_IN_FLIGHT = 2;

/** An upload that fails is deleted. `expectedSha256` is what the data's own sender says it has. */
export async function upload(
  ask: AskMesh,
  { name, mediaType, data, size }: NewAttachment,
  expectedSha256?: string,
): Promise<Attachment> {
  const source = sourceOf(data);
  const described = { name, media_type: mediaType, size: size ?? source.size };
  const { attachment_id, chunk_bytes } = await ask('attachments.create', described);
  const hash = createHash('sha256');
  const write = async (chunk: Buffer, index: number): Promise<number> => {
    hash.update(chunk);
    await ask('attachments.write', { attachment_id, index, data: chunk.toString('base64') });
    return chunk.length;
  };
  try {
    let written = 0;
    const chunks = splitInto(chunk_bytes, source.pieces);
    for await (const bytes of mapAhead(chunks, CHUNKS_IN_FLIGHT, write)) written += bytes;
    const sha256 = expectedSha256 ?? hash.digest('hex');
    return await ask('attachments.finish', { attachment_id, size: written, sha256 });
  } catch (error) {
    // If this fails too, the upload expires.
    await ask('attachments.delete', { attachment_id }).catch(() => undefined);
    throw error;
  }
}

export async function download(ask: AskMesh, reference: AttachmentReference): Promise<Download> {
  const info = await ask('attachments.get', { attachment_id: idOf(reference) });
  return { ...info, body: chunksOf(ask, info) };
}

/** The whole file, in memory. */
export async function readAll({ body, size }: Download): Promise<Buffer> {
  const all = Buffer.alloc(size);
  let filled = 0;
  for await (const chunk of body) {
    all.set(chunk, filled);
    filled += chunk.length;
  }
  return all;
}

export function idOf(reference: AttachmentReference): string {
  return typeof reference === 'string' ? reference : reference.attachment_id;
}

async function* chunksOf(ask: AskMesh, info: AttachmentInfo): AsyncGenerator<Buffer> {
  const { attachment_id, chunks, sha256 } = info;
  const read = async (index: number): Promise<Buffer> =>
    Buffer.from((await ask('attachments.read', { attachment_id, index })).data, 'base64');
  const hash = createHash('sha256');
  let left = chunks;
  for await (const chunk of mapAhead(Array<never>(chunks).keys(), CHUNKS_IN_FLIGHT, read)) {
    hash.update(chunk);
    if (--left === 0 && hash.digest('hex') !== sha256) {
      throw new Error(`The stored bytes of ${attachment_id} are damaged. Upload it again.`);
    }
    yield chunk;
  }
}

function sourceOf(data: NewAttachment['data']): {
  pieces: Iterable<Piece> | AsyncIterable<Piece>;
  size?: number;
} {
  // A stream can fail before it is read, as when its file is missing. With no listener, that would
  // end the process. Reading the stream throws the error.
  if (data instanceof Readable) data.on('error', () => undefined);
  if (data instanceof Blob) return { pieces: data.stream(), size: data.size };
  if (typeof data !== 'string' && !(data instanceof Uint8Array)) return { pieces: data };
  return { pieces: [data], size: Buffer.byteLength(data) };
}
