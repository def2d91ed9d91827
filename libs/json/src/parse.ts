import { isCompact } from './compact.js';
import type { Json } from './json.js';
import { type LongNumber, mayHoldLongNumbers, replaceLongNumbers } from './numbers.js';
import { pointerTo } from './pointer.js';

export const MAX_JSON_DEPTH = 64;

export interface InexactNumber {
  path: string;
  /** The number as it was written. */
  literal: string;
}

/** Decides what a long number becomes. As a string it keeps every digit. */
export type NumberReader = (number: LongNumber) => 'number' | 'string' | 'refuse';

export type ParsedJson =
  /** `compact` is the source's text, if that is known to be exactly `JSON.stringify(value)`. */
  | { ok: true; value: Json; compact?: string }
  | { ok: false; fault: 'malformed'; message: string }
  | { ok: false; fault: 'too_deep' }
  | { ok: false; fault: 'inexact'; numbers: InexactNumber[] };

const MAX_REPORTED_NUMBERS = 20;

const utf8 = new TextDecoder('utf-8', { fatal: true });

const refuseInexact: NumberReader = ({ isExact }) => (isExact ? 'number' : 'refuse');

/** Parses JSON from outside, refusing what `JSON.parse` would round or what could not be walked. */
export function parseJson(
  source: string | Uint8Array,
  readNumber = refuseInexact,
  maxDepth = MAX_JSON_DEPTH,
): ParsedJson {
  let text: string;
  let value: Json;
  try {
    text = typeof source === 'string' ? source : utf8.decode(source);
    value = JSON.parse(text) as Json;
  } catch (error) {
    return { ok: false, fault: 'malformed', message: withoutQuotedText(error as Error) };
  }
  if (nestsDeeperThan(value, maxDepth)) return { ok: false, fault: 'too_deep' };
  if (mayHoldLongNumbers(text)) return readLongNumbers(text, value, readNumber);
  return { ok: true, value, compact: isCompact(text, value) ? text : undefined };
}

function readLongNumbers(text: string, value: Json, readNumber: NumberReader): ParsedJson {
  const numbers: InexactNumber[] = [];
  const quoted = replaceLongNumbers(text, (number) => {
    const { path, literal } = number;
    const reading = readNumber(number);
    if (reading === 'refuse' && numbers.length < MAX_REPORTED_NUMBERS) {
      numbers.push({ path: pointerTo(path), literal });
    }
    return reading === 'string' ? `"${literal}"` : literal;
  });
  if (numbers.length > 0) return { ok: false, fault: 'inexact', numbers };
  return { ok: true, value: quoted === text ? value : (JSON.parse(quoted) as Json) };
}

/** V8 quotes the text around a fault. That text may be sensitive, and messages are recorded. */
function withoutQuotedText(error: Error): string {
  return error.message.replace(/(, (\.\.\.)?|^)".*is not valid JSON$/s, '') || 'Unexpected value';
}

function nestsDeeperThan(value: Json, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if (levels === 0) return true;
  if (Array.isArray(value)) return value.some((item) => nestsDeeperThan(item, levels - 1));
  for (const key in value) if (nestsDeeperThan(value[key] ?? null, levels - 1)) return true;
  return false;
}
