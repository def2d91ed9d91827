import { hash } from 'node:crypto';
import { MESH_ERROR_CODES } from '#contract';
import { countEach } from '#json';
import type { ImportOptions } from './draft.js';

const MAX_NAME_LENGTH = 64;
const HASH_LENGTH = 8;
/** No skill is looked for in a folder with one of these names. */
const UNLOADED_FOLDERS = ['deprecated', 'node_modules', '__pycache__', '__macosx'];

/**
 * Gives each item a legal name of its own. A name that is legal stays as it is. Where two would be
 * the same, if only to a file system that ignores case, a hash of the id tells them apart, so that
 * their order does not matter.
 */
export function withNames<Item extends { id: string; wish: string }>(
  items: Item[],
  source: string,
  { prefix = '', earlierNames }: ImportOptions,
): (Item & { name: string })[] {
  const earlier = earlierNames?.(source) ?? new Map<string, string>();
  const taken = new Set(
    [...earlier.values(), ...UNLOADED_FOLDERS].map((name) => name.toLowerCase()),
  );
  const wishes = items.map((item) => {
    const legal = legalName(prefix + item.wish);
    return { item, legal, key: legal.toLowerCase(), isExact: legal === prefix + item.wish };
  });
  const claims = countEach(wishes.map(({ key }) => key));
  const exactClaims = countEach(wishes.filter(({ isExact }) => isExact).map(({ key }) => key));

  return wishes.map(({ item, legal, key, isExact }) => {
    const isAlone = (isExact ? exactClaims : claims).get(key) === 1 && !taken.has(key);
    const isOwn = isAlone && legal.length <= MAX_NAME_LENGTH && /[a-z\d]/i.test(legal);
    return { ...item, name: earlier.get(item.id) ?? (isOwn ? legal : hashed(legal, item.id)) };
  });
}

export function legalName(text: string): string {
  const name = /^[\w-]+$/.test(text) ? text : wordsOf(text, /[^\w-]+/).join('_');
  return /^[A-Za-z_]/.test(name) ? name : `_${name}`;
}

export function hashed(name: string, id: string): string {
  const start = name.slice(0, MAX_NAME_LENGTH - HASH_LENGTH - 1);
  return `${start}_${hash('sha256', id).slice(0, HASH_LENGTH)}`;
}

/** In capitals, as for a variable: `Museum API` and `apiKey` give MUSEUM_API_API_KEY. */
export function settingName(...parts: string[]): string {
  const spaced = parts.join(' ').replace(/([a-z\d])([A-Z])/g, '$1 $2');
  const name = wordsOf(spaced, /[^A-Za-z\d]+/)
    .join('_')
    .toUpperCase();
  return /^\d/.test(name) ? `API_${name}` : name;
}

/** A legal code that is none of the mesh's own. */
export function errorCode(text: string): string {
  const name = /^[A-Z][A-Z\d_]*$/.test(text) ? text : settingName(text);
  const code = name || hashed('ERROR', text).toUpperCase();
  const isReserved = MESH_ERROR_CODES.some((reserved) => reserved === code);
  return (isReserved ? `UPSTREAM_${code}` : code).slice(0, MAX_NAME_LENGTH);
}

function wordsOf(text: string, separator: RegExp): string[] {
  return text.normalize('NFKD').replace(/\p{M}/gu, '').split(separator).filter(Boolean);
}
