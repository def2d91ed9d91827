import { visit } from 'jsonc-parser';

/** A number in JSON text that is beyond the safe integers, or that `JSON.parse` would round. */
export interface LongNumber {
  path: (string | number)[];
  /** As it was written. */
  literal: string;
  /** Whether a JavaScript number still holds it exactly, as it does 6.022e23. */
  isExact: boolean;
  /** Whether it is written as an integer: digits only, with no fraction and no exponent. */
  isInteger: boolean;
}

/** Only a long literal or one with an exponent can be a long number. Other text skips the slow scan. */
const SUSPECT_NUMBER = /[:,[]\s*(-?(?:[\d.]{16}|[\d.]+[eE])[\d.eE+-]*)/g;
const BARE_NUMBER = /^\s*[-\d]/;
const MAX_PRECISION = 100;
const MAX_MEASURED_DIGITS = 12;

/** Whether a decimal literal loses nothing by being read as a JavaScript number. */
export function isExactNumber(literal: string): boolean {
  const value = Number(literal);
  if (!Number.isFinite(value)) return false;
  const digits = significantDigits(literal);
  if (digits === significantDigits(String(value))) return true;
  // C and PHP print a double with more digits than it needs, so that 0.1 is 0.10000000000000001.
  if (Number.isInteger(value) || digits.length > MAX_PRECISION) return false;
  return digits === significantDigits(value.toPrecision(digits.length));
}

/**
 * For a number whose text is gone: whether it could be what is left of a longer integer. Any that
 * fits in 64 bits could be an id. A larger one with few digits, such as 6.022e23, is a measurement.
 */
export function mayBeRounded(value: number): boolean {
  if (!isBeyondSafe(value)) return false;
  const { length } = significantDigits(String(value));
  return Math.abs(value) <= 2 ** 64 || length > MAX_MEASURED_DIGITS;
}

export function isBeyondSafe(value: number): boolean {
  return Math.abs(value) > Number.MAX_SAFE_INTEGER;
}

/**
 * A quick test. False is certain, and true is not. If it is false, each number with an exponent or
 * many digits is written just as JavaScript writes it, as 0.30000000000000004 is.
 */
export function mayHoldLongNumbers(json: string): boolean {
  SUSPECT_NUMBER.lastIndex = 0;
  for (let match; (match = SUSPECT_NUMBER.exec(json));) {
    const value = Number(match[1]);
    if (isBeyondSafe(value) || String(value) !== match[1]) return true;
  }
  return BARE_NUMBER.test(json);
}

/** Well-formed JSON text, with each long number replaced by the JSON text that `replace` gives. */
export function replaceLongNumbers(json: string, replace: (number: LongNumber) => string): string {
  if (!mayHoldLongNumbers(json)) return json;
  let replaced = '';
  let end = 0;
  visit(json, {
    onLiteralValue(value, offset, length, _line, _column, path) {
      if (typeof value !== 'number') return;
      const literal = json.slice(offset, offset + length);
      const isExact = isExactNumber(literal);
      if (isExact && !isBeyondSafe(value)) return;
      const number = { path: path(), literal, isExact, isInteger: !/[.e]/i.test(literal) };
      replaced += json.slice(end, offset) + replace(number);
      end = offset + length;
    },
  });
  return replaced + json.slice(end);
}

function significantDigits(literal: string): string {
  return /^[^e]*?([1-9](?:\d*[1-9])?)/i.exec(literal.replace('.', ''))?.[1] ?? '';
}
