import { type Chunk, CHUNK_POSITIONS } from './chunk.js';
import { MOST_TERMS } from './terms.js';

/** These numbers are part of the stored format. */
export const SEGMENT_POSITIONS = 32_768;
const BUCKET_BITS = 8;
const GROUP_POSITIONS = 16;
const GROUPS = SEGMENT_POSITIONS / GROUP_POSITIONS;

/**
 * A segment's terms are shared out to buckets by their hash. A bucket is a list of pairs of 32-bit
 * numbers: a hash, then a group of 16 positions in the upper half and, in the lower, a bit for
 * each of them that has the term. So a rare term costs 8 bytes a record, and a common one half a byte.
 */
export interface Postings {
  buckets: Uint8Array[];
  /** Each position's time, as 64-bit floats. */
  times: Uint8Array;
  firstAt: number;
  lastAt: number;
}

export function bucketOf(hash: number): number {
  return Math.imul(hash, 0x9e3779b1) >>> (32 - BUCKET_BITS);
}

export function segmentOf(position: number): number {
  return position - (position % SEGMENT_POSITIONS);
}

/** The chunks must be those of one segment, in order. */
export function invert(chunks: Chunk[]): Postings {
  const buckets = Array.from({ length: 2 ** BUCKET_BITS }, (): number[] => []);
  const times = new Float64Array(SEGMENT_POSITIONS);
  let [firstAt, lastAt] = [Infinity, 0];
  for (const chunk of chunks) {
    const start = chunk.start % SEGMENT_POSITIONS;
    times.set(chunk.times, start);
    for (let slot = 0; slot < CHUNK_POSITIONS; slot++) {
      if (chunk.hashAt(slot, 0) === 0) continue;
      firstAt = Math.min(firstAt, chunk.times[slot] ?? 0);
      lastAt = Math.max(lastAt, chunk.times[slot] ?? 0);
      for (let term = 0; term < MOST_TERMS; term++) {
        const hash = chunk.hashAt(slot, term);
        if (hash !== 0) post(buckets[bucketOf(hash)] ?? [], hash, start + slot);
      }
    }
  }
  return {
    buckets: buckets.map((pairs) => new Uint8Array(new Int32Array(pairs).buffer)),
    times: new Uint8Array(times.buffer),
    firstAt,
    lastAt,
  };
}

/** A stored bucket with more terms, each of the position at an offset in its segment. */
export function withTerms(
  bucket: Uint8Array | undefined,
  terms: [hash: number, offset: number][],
): Uint8Array {
  const pairs: number[] = [];
  for (const [hash, offset] of terms) post(pairs, hash, offset);
  return Buffer.concat([
    new Uint8Array(bucket ?? []),
    new Uint8Array(new Int32Array(pairs).buffer),
  ]);
}

function post(pairs: number[], hash: number, offset: number): void {
  const group = Math.floor(offset / GROUP_POSITIONS);
  const bit = 1 << (offset % GROUP_POSITIONS);
  for (let last = pairs.length - 1; last > 0; last -= 2) {
    const members = pairs[last] ?? 0;
    if (members >>> 16 !== group) break;
    if (pairs[last - 1] !== hash) continue;
    pairs[last] = members | bit;
    return;
  }
  pairs.push(hash, (group << 16) | bit);
}

/** The offsets in a segment, rising, that have a hash of each list. */
export function offsetsWith(wanted: number[][], bucket: (index: number) => Int32Array): number[] {
  const bitmaps = wanted.map((hashes) => bitmapOf(hashes, bucket));
  const offsets: number[] = [];
  for (let group = 0; group < GROUPS; group++) {
    let bits = 0xffff;
    for (const bitmap of bitmaps) bits &= bitmap[group] ?? 0;
    for (let offset = group * GROUP_POSITIONS; bits !== 0; offset++, bits >>= 1) {
      if (bits & 1) offsets.push(offset);
    }
  }
  return offsets;
}

function bitmapOf(hashes: number[], bucket: (index: number) => Int32Array): Uint16Array {
  const bitmap = new Uint16Array(GROUPS);
  for (const hash of hashes) {
    const pairs = bucket(bucketOf(hash));
    for (let index = 0; index < pairs.length; index += 2) {
      if (pairs[index] !== hash) continue;
      const members = pairs[index + 1] ?? 0;
      bitmap[members >>> 16] = (bitmap[members >>> 16] ?? 0) | members;
    }
  }
  return bitmap;
}
