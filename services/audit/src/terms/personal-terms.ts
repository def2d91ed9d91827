import type { AuditRecord } from '#protocol';
import { SIGNED_IN } from '../sealing/facts.js';
import type { Keyring } from '../sealing/keyring.js';
import { type Field, forEachTerm, hashOf, type Match } from './terms.js';

// Anyone can compute `hashOf`, and so test a guess. A term that says something of a person is
// therefore indexed by a keyed hash.

/** The term that a keyed hash stands for. Like `hashOf`, it is never 0. */
export function termOf(keyedHash: string): number {
  return parseInt(keyedHash.slice(0, 8), 16) | 0 || 1;
}

function keyedTermOf(keyring: Keyring, field: Field, value: string): number | undefined {
  if (field === 'user' || field === 'caller') return termOf(keyring.hashName(value));
  if (field === 'conversation' || field === 'input_hash') return termOf(keyring.hash(field, value));
  return undefined;
}

/** @param caller The record's caller as it is stored in the clear. */
export function sealedTermHasher(
  keyring: Keyring,
  caller: AuditRecord['caller'],
): (field: Field, value: string) => number {
  return (field, value) => {
    const isPublic = field === 'caller' && caller !== SIGNED_IN;
    return (isPublic ? undefined : keyedTermOf(keyring, field, value)) ?? hashOf(field, value);
  };
}

/** For each match, the hashes that a record may have it under. Release 0.1.0 keyed none. */
export function hashesToFind(keyring: Keyring, matches: Match[]): number[][] {
  return matches.map(({ field, values }) =>
    values.flatMap((value) => {
      const keyed = keyedTermOf(keyring, field, value);
      return keyed === undefined ? hashOf(field, value) : [hashOf(field, value), keyed];
    }),
  );
}

/** The terms of a record that has nothing personal left. */
export function bareTermsOf(erased: AuditRecord): number[] {
  const hashes: number[] = [];
  forEachTerm(erased, (field, value) => {
    if (value !== undefined) hashes.push(hashOf(field, value));
  });
  return hashes;
}
