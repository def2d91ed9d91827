import { median, type Row } from './figures.js';
import type { FilledMesh, Pair } from './filled-mesh.js';

/** Measures the two meshes by turns, each going first in every other round, and gives medians. */
export async function compare(
  pair: Pair,
  rounds: number,
  measure: (filled: FilledMesh, round: number) => Promise<Row[]>,
): Promise<Row[]> {
  const seen: Record<keyof Pair, Row[][]> = { small: [], large: [] };
  const order: (keyof Pair)[] = ['small', 'large'];
  for (let round = 0; round < rounds; round++) {
    for (const size of order) seen[size].push(await measure(pair[size], round));
    order.reverse();
  }
  return seen.large[0]!.map((row, place) => {
    const medianOf = (size: keyof Pair) => median(seen[size].map((rows) => rows[place]!.value));
    return { ...row, small: medianOf('small'), value: medianOf('large') };
  });
}
