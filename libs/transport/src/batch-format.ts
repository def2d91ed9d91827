/** Marks a request that holds several, all for its subject. */
export const BATCH_HEADER = 'Batch';
export const MAX_BATCH_REQUESTS = 64;
/** Of the bodies in one message, each way. A larger body goes alone. */
export const MAX_BATCH_BYTES = 64 * 1024;

export type Body = string | Uint8Array;
export type Headers = Record<string, string>;

export interface BatchedRequest<Content = Body> {
  headers: Headers;
  body: Content;
}

export interface BatchReplies<Content = Body> {
  replies: { position: number; body: Content }[];
  /** The positions that are still being worked on. Any other will get no further reply. */
  open: number[];
}

const NEWLINE = 0x0a;

export function packRequests(requests: BatchedRequest[]): Buffer {
  const headers = requests.map((request) => request.headers);
  return pack(headers, requests);
}

/** Any agent can send a batch, so this throws on anything that a single request could not hold. */
export function unpackRequests(data: Uint8Array): BatchedRequest<Buffer>[] {
  const [list, bodies] = unpack(data);
  return bodies.map((body, position) => {
    const headers: unknown = Array.isArray(list) && list[position];
    if (!isHeaders(headers)) throw malformed();
    return { headers, body };
  });
}

export function packReplies({ replies, open }: BatchReplies): Buffer {
  return pack([replies.map(({ position }) => position), open], replies);
}

export function unpackReplies(data: Uint8Array): BatchReplies<Buffer> {
  const [head, bodies] = unpack(data);
  const [positions, open] = Array.isArray(head) ? (head as unknown[]) : [];
  if (!isCounts(positions) || !isCounts(open)) throw malformed();
  return {
    replies: bodies.map((body, index) => ({ position: positions[index] ?? -1, body })),
    open,
  };
}

/** Copies each part once. Joining large strings first would copy them again, into fresh memory. */
export function joinBodies(parts: Body[]): Buffer {
  const joined = Buffer.allocUnsafe(sum(parts.map((part) => Buffer.byteLength(part))));
  let offset = 0;
  for (const part of parts) {
    if (typeof part === 'string') offset += joined.write(part, offset);
    else {
      joined.set(part, offset);
      offset += part.length;
    }
  }
  return joined;
}

/** One line of JSON, with the bodies' lengths and a head, and then the bodies as they are. */
function pack(head: unknown, items: { body: Body }[]): Buffer {
  const lengths = items.map(({ body }) => Buffer.byteLength(body));
  return joinBodies([`${JSON.stringify([lengths, head])}\n`, ...items.map(({ body }) => body)]);
}

function unpack(data: Uint8Array): [head: unknown, bodies: Buffer[]] {
  const packed = Buffer.from(data.buffer, data.byteOffset, data.length);
  let offset = packed.indexOf(NEWLINE) + 1;
  const [lengths, head] = JSON.parse(packed.toString('utf8', 0, offset)) as unknown[];
  if (!isCounts(lengths) || offset + sum(lengths) !== packed.length) throw malformed();
  return [head, lengths.map((length) => packed.subarray(offset, (offset += length)))];
}

function isCounts(value: unknown): value is number[] {
  if (!Array.isArray(value) || value.length > MAX_BATCH_REQUESTS) return false;
  return value.every((count) => Number.isInteger(count) && count >= 0);
}

function isHeaders(value: unknown): value is Headers {
  if (typeof value !== 'object' || value === null) return false;
  return Object.values(value).every((text) => typeof text === 'string' && !/[\r\n]/.test(text));
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}

function malformed(): Error {
  return new TypeError(`This is not a batch of up to ${MAX_BATCH_REQUESTS} messages.`);
}
