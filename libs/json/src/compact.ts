import type { Json } from './json.js';

/** JavaScript puts keys that are integers first, wherever they stand in the text. */
const MAY_BE_REORDERED = /^\d/;

/**
 * Whether `text` is exactly `JSON.stringify(value)`, found without writing that. `value` must be
 * what `text` parses to, and `mayHoldLongNumbers` must be false for the text.
 *
 * Every other way to write the value is longer: with white space, a duplicate key, `1.0` or
 * `\u0041`. So it is enough to compare lengths. Only an exponent could make a text shorter, and
 * `mayHoldLongNumbers` rules out any that JavaScript would not write.
 */
export function isCompact(text: string, value: Json): boolean {
  return text.length === unescapedLength(value) + countEscapes(text) && text.isWellFormed();
}

/** The length of the value's JSON if no character needed an escape. NaN where it proves nothing. */
function unescapedLength(value: Json): number {
  if (typeof value === 'string') return value.length + '""'.length;
  if (typeof value !== 'object' || value === null) return String(value).length;

  // The opening bracket, and then each part with the comma or bracket that follows it.
  let length = 1;
  if (Array.isArray(value)) {
    for (const item of value) length += unescapedLength(item) + 1;
  } else {
    for (const key in value) {
      if (MAY_BE_REORDERED.test(key)) return NaN;
      length += key.length + '"":'.length + unescapedLength(value[key] ?? null) + 1;
    }
  }
  return Math.max(length, '[]'.length);
}

/** NaN if a slash is escaped, which `JSON.stringify` does not do. */
function countEscapes(text: string): number {
  let count = 0;
  for (let at = text.indexOf('\\'); at >= 0; at = text.indexOf('\\', at + 2)) {
    if (text[at + 1] === '/') return NaN;
    count++;
  }
  return count;
}
