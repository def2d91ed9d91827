import { canonicalJson } from '#json';
import type { Contract, DeclaredError } from '../contract.js';
import type { Change } from './change.js';
import { both, type Versions } from './difference.js';

/** All compatible: any call may fail, and each reply carries its own message and `retryable`. */
export function compareErrors(contracts: Versions<Contract>): Change[] {
  const { before, after } = both(contracts, ({ errors }) => new Map(Object.entries(errors)));
  return [...new Set([...before.keys(), ...after.keys()])]
    .filter((code) => canonicalJson(before.get(code)) !== canonicalJson(after.get(code)))
    .map((code) => ({
      severity: 'compatible',
      area: 'errors',
      path: `errors.${code}`,
      message: `The error ${code} ${describe(before.get(code), after.get(code))}`,
    }));
}

function describe(before: DeclaredError | undefined, after: DeclaredError | undefined): string {
  if (!before) return 'is new';
  if (!after) return 'is no longer declared';
  return [
    before.retryable !== after.retryable && `is ${after.retryable ? 'now' : 'no longer'} retryable`,
    before.message !== after.message && 'has another message',
    before.fallback_skill !== after.fallback_skill &&
      `now suggests ${after.fallback_skill ?? 'no other skill'}`,
  ]
    .filter((phrase) => phrase !== false)
    .join(' and ');
}
