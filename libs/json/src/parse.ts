import { visit } from 'jsonc-parser';
import { isInteger, isSafeNumber } from 'lossless-json';
import { type Json, pointerTo } from './json.js';

export const MAX_JSON_DEPTH = 64;

export interface InexactNumber {
  path: string;
  /** The number as it was written. */
  literal: string;
}

export type ParsedJson =
  | { ok: true; value: Json }
  | { ok: false; fault: 'malformed'; message: string }
  | { ok: false; fault: 'too_deep' }
  | { ok: false; fault: 'inexact'; numbers: InexactNumber[] };

/** Only a long literal or one with an exponent can lose digits; other text skips the slow scan. */
const SUSPECT_NUMBER = /(?:^|[:,[])\s*-?(?:[\d.]{16}|[\d.]+[eE])/;
const MAX_REPORTED_NUMBERS = 20;

const utf8 = new TextDecoder('utf-8', { fatal: true });

/** Parses JSON from outside, refusing what `JSON.parse` would round or what could not be walked. */
export function parseJson(source: string | Uint8Array): ParsedJson {
  let text: string;
  let value: Json;
  try {
    text = typeof source === 'string' ? source : utf8.decode(source);
    value = JSON.parse(text) as Json;
  } catch (error) {
    return { ok: false, fault: 'malformed', message: withoutQuotedText(error as Error) };
  }
  if (nestsDeeperThan(value, MAX_JSON_DEPTH)) return { ok: false, fault: 'too_deep' };

  const numbers = SUSPECT_NUMBER.test(text) ? findInexactNumbers(text) : [];
  return numbers.length > 0 ? { ok: false, fault: 'inexact', numbers } : { ok: true, value };
}

/** Whether a JavaScript number holds this decimal literal without losing a digit. */
export function isExactNumber(literal: string): boolean {
  return isInteger(literal) ? Number.isSafeInteger(Number(literal)) : isSafeNumber(literal);
}

/** V8 quotes the text around a fault. That text may be sensitive, and messages are recorded. */
function withoutQuotedText(error: Error): string {
  return error.message.replace(/(, (\.\.\.)?|^)".*is not valid JSON$/s, '') || 'Unexpected value';
}

function nestsDeeperThan(value: Json, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if (levels === 0) return true;
  return Object.values(value).some((child) => nestsDeeperThan(child, levels - 1));
}

function findInexactNumbers(text: string): InexactNumber[] {
  const found: InexactNumber[] = [];
  visit(text, {
    onLiteralValue(value, offset, length, _line, _column, path) {
      if (typeof value !== 'number' || found.length >= MAX_REPORTED_NUMBERS) return;
      const literal = text.slice(offset, offset + length);
      if (!isExactNumber(literal)) found.push({ path: pointerTo(path()), literal });
    },
  });
  return found;
}
