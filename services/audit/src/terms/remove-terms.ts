import { insertRows } from '../database/insert-rows.js';
import type { Connection } from '../database/schema.js';
import { Chunk } from './chunk.js';
import { SEGMENT_POSITIONS, withoutTerms } from './postings.js';
import { MOST_TERMS } from './terms.js';

/** Removes the terms of some positions in one segment, except the hashes that are given for each. */
export async function removeTerms(
  transaction: Connection,
  segment: number,
  kept: Map<number, number[]>,
): Promise<void> {
  await removeFromChunks(transaction, segment, kept);
  const rows = await transaction
    .selectFrom('audit_postings')
    .select(['bucket', 'content'])
    .where('segment', '=', segment)
    .execute();
  const remove = withoutTerms(new Map([...kept].map(([at, hashes]) => [at - segment, hashes])));
  await insertRows(transaction, {
    into: 'audit_postings',
    columns: ['segment', 'bucket', 'content'],
    values: rows.flatMap(({ bucket, content }) => {
      const left = remove(content);
      return left ? [segment, bucket, left] : [];
    }),
    onConflict: '(segment, bucket) do update set content = excluded.content',
  });
}

async function removeFromChunks(
  transaction: Connection,
  segment: number,
  kept: Map<number, number[]>,
): Promise<void> {
  const rows = await transaction
    .selectFrom('audit_chunks')
    .selectAll()
    .where((row) => row.between('start', segment, segment + SEGMENT_POSITIONS - 1))
    .execute();
  const changed = new Set<Chunk>();
  for (const chunk of rows.map(({ start, content }) => new Chunk(start, content))) {
    chunk.times.forEach((at, slot) => {
      const position = chunk.start + slot;
      const hashes = kept.get(position);
      if (!hashes) return;
      const padded = new Int32Array(MOST_TERMS);
      padded.set(hashes);
      chunk.set({ position, at }, padded);
      changed.add(chunk);
    });
  }
  await insertRows(transaction, {
    into: 'audit_chunks',
    columns: ['start', 'content'],
    values: [...changed].flatMap(({ start, bytes }) => [start, bytes]),
    onConflict: '(start) do update set content = excluded.content',
  });
}
