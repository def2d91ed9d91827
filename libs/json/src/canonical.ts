import { stringify } from 'safe-stable-stringify';

/** JSON with sorted keys, so that equal values give equal text and equal hashes. */
export function canonicalJson(value: unknown): string {
  return stringify(value) ?? 'null';
}
