import { parseDuration } from '../duration.js';
import { quote, quoteAll } from '../messages.js';
import { nearestNames } from '../nearest-names.js';
import type { Entry } from './entry.js';

// Each reader gives undefined for an entry that is left out, or that it has refused.

export interface Syntax {
  pattern: RegExp;
  cure: string;
}

export const MAX_LIST_LENGTH = 200;
export const MAX_DURATION_MS = 30 * 86_400_000;

function accept<Value>(entry: Entry, value: Value | undefined, cure: string): Value | undefined {
  if (!entry.given) return undefined;
  if (value === undefined) entry.refuse(`cannot be ${quote(entry.value ?? null)}. ${cure}`);
  return value;
}

export function readText(entry: Entry, syntax?: Syntax): string | undefined {
  const text = typeof entry.value === 'string' ? entry.value : entry.literal;
  if (text === undefined && entry.isMap) {
    return accept<string>(entry, undefined, 'Put text that has braces or a colon in quotes.');
  }
  const fits = text !== undefined && (syntax?.pattern.test(text) ?? true);
  return accept(entry, fits ? text : undefined, syntax?.cure ?? 'Write text, in quotes.');
}

export function readBoolean(entry: Entry): boolean | undefined {
  const { value } = entry;
  return accept(entry, typeof value === 'boolean' ? value : undefined, 'Write true or false.');
}

export function readInteger(entry: Entry, least: number, most: number): number | undefined {
  const { value } = entry;
  const fits =
    typeof value === 'number' && Number.isInteger(value) && value >= least && value <= most;
  const unquoted = typeof value === 'string' && /^\d+$/.test(value) ? ', without quotes' : '';
  const cure = `Write a whole number from ${least} to ${most}${unquoted}.`;
  return accept(entry, fits ? value : undefined, cure);
}

export function readChoice<const Choice extends string>(
  entry: Entry,
  choices: readonly Choice[],
): Choice | undefined {
  const chosen = choices.find((choice) => choice === entry.value);
  return accept(entry, chosen, `Write one of ${quoteAll(choices)}.`);
}

export function readDuration(entry: Entry): number | undefined {
  const ms = typeof entry.value === 'string' ? parseDuration(entry.value) : undefined;
  const fits = ms !== undefined && ms > 0 && ms <= MAX_DURATION_MS;
  const cure = 'Write a time with its unit, such as 30s, 5m or 24h, of at most 30d.';
  return accept(entry, fits ? ms : undefined, cure);
}

export function readList<Item>(entry: Entry, read: (item: Entry) => Item | undefined): Item[] {
  const items = entry.items();
  if (items.length > MAX_LIST_LENGTH) {
    entry.refuse(`has ${items.length} items. Keep at most ${MAX_LIST_LENGTH}.`);
    return [];
  }
  return items.flatMap((item) => {
    if (!item.given) item.refuse('is empty. Fill it in or remove it.');
    const value = item.given ? read(item) : undefined;
    return value === undefined ? [] : [value];
  });
}

export function readTexts(entry: Entry, syntax?: Syntax): string[] {
  return [...new Set(readList(entry, (item) => readText(item, syntax)))];
}

/** A map whose keys the author chooses. */
export function readMap<Value>(
  entry: Entry,
  example: string,
  read: (value: Entry, key: string) => Value,
): Record<string, Value> {
  accept(entry, entry.isMap || undefined, `Write a map, such as ${example}.`);
  return Object.fromEntries(entry.keys.map((key) => [key, read(entry.get(key), key)]));
}

/** Whether the entry is a map. Any key beyond the known ones is refused. */
export function checkKeys(entry: Entry, known: readonly string[]): boolean {
  accept(entry, entry.isMap || undefined, `Write a map with the keys ${quoteAll(known)}.`);
  for (const key of entry.keys.filter((written) => !known.includes(written))) {
    const [meant] = nearestNames(key, known, 1);
    const cure = meant ? `Did you mean \`${meant}\`?` : `The keys are ${quoteAll(known)}.`;
    entry.get(key).refuse(`is not a known key. ${cure}`);
  }
  return entry.isMap;
}

export function required(entry: Entry, example: string): Entry {
  if (!entry.given) entry.refuse(`is missing. Add it, such as \`${example}\`.`);
  return entry;
}

/** Drops the undefined fields, so that a contract equals itself after being stored as JSON. */
export function compact<Fields extends object>(fields: Fields): Fields {
  const present = Object.entries(fields).filter(([, value]) => value !== undefined);
  return Object.fromEntries(present) as Fields;
}
