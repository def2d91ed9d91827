/** The broker's permissions must name each stream, so they list this many of each kind. */
export const MAX_PARTITIONS = 32;

/** Partitions count from 0, and the first has the plain name. */
export function partitionName(name: string, partition: number): string {
  return partition === 0 ? name : `${name}_${partition}`;
}

export function firstPartitions(count: number): number[] {
  return Array.from({ length: count }, (_, partition) => partition);
}
