import { Conditions, selectorFor } from './conditions.js';

/** Where no series has a namespace the variable is empty, and `namespace=""` matches them all. */
export const IN_MESH = 'namespace="$namespace"';

export const inMesh = selectorFor(IN_MESH);
export const conditions = new Conditions(inMesh);

/** Events each second, over all replicas. */
export function rate(series: string, by = ''): string {
  return `sum${by && ` by (${by})`} (rate(${series}[$__rate_interval]))`;
}

/** A counter has no series until its first event, which is shown as a share of 0. */
export function share(part: string, whole: string, by = ''): string {
  return `(${rate(part, by)} or 0 * ${rate(whole, by)}) / (${rate(whole, by)} > 0)`;
}

export function percentile(fraction: number, buckets: string, by = ''): string {
  return `histogram_quantile(${fraction}, ${rate(buckets, by ? `le, ${by}` : 'le')})`;
}
