import { inspect } from 'node:util';
import { type HostOutcome, MAX_TEXT_LENGTH } from '../ipc/messages.js';

/** The frames of a stack, without the brace that follows the last where an error has fields. */
const FRAME = /\n +at .*?(?=( \{)?$)/gm;

class TooLarge extends Error {}

type Encoded = HostOutcome & { status: 'ok' | 'output_too_large' | 'output_not_json' };

/** The JSON of a value that a handler passes to `ctx`. It is checked as an output is. */
export function jsonOf(value: unknown, maxBytes: number, noun: string): string {
  const encoded = outcomeOfReturned(value, maxBytes, noun);
  if (encoded.status === 'ok') return encoded.output_json;
  const [code, message] =
    encoded.status === 'output_too_large'
      ? ['TOO_LARGE', `The ${noun} is over the limit of ${maxBytes} bytes.`]
      : ['BAD_REQUEST', encoded.diagnosis];
  throw Object.assign(new Error(message), { code, retryable: false });
}

/** Refuses whatever `JSON.stringify` would silently turn into something else. */
export function outcomeOfReturned(output: unknown, maxBytes: number, noun = 'output'): Encoded {
  let leastBytes = 0;
  function check(this: Record<string, unknown>, key: string, value: unknown): unknown {
    const kind = unfitKind(this[key], value);
    if (kind) {
      const place = key ? `"${key}" in the ${noun}` : `The ${noun}`;
      throw new TypeError(`${place} is ${kind}, which JSON cannot hold. Convert it first.`);
    }
    const isElement = Array.isArray(this);
    if (value === undefined && !isElement) return value;
    leastBytes += (isElement ? 0 : key.length) + (typeof value === 'string' ? value.length : 1);
    if (leastBytes > maxBytes) throw new TooLarge();
    return value;
  }

  try {
    const json = JSON.stringify(output, check) as string | undefined;
    leastBytes = Buffer.byteLength(json ?? '');
    if (leastBytes > maxBytes) throw new TooLarge();
    return { status: 'ok', output_json: json ?? 'null' };
  } catch (error) {
    const isBeyondV8 = error instanceof RangeError && error.message === 'Invalid string length';
    if (error instanceof TooLarge || isBeyondV8) {
      const bytes = Math.max(leastBytes, maxBytes + 1);
      return { status: 'output_too_large', bytes, max_bytes: maxBytes };
    }
    const diagnosis = error instanceof Error ? error.message : describe(error);
    return { status: 'output_not_json', diagnosis: diagnosis.slice(0, MAX_TEXT_LENGTH) };
  }
}

/** `value` is what the original's `toJSON` gave, if it has one. */
function unfitKind(original: unknown, value: unknown): string | undefined {
  if (ArrayBuffer.isView(original)) return 'binary data';
  if (original instanceof Date && value === null) return 'an invalid Date';
  if (typeof value === 'number') return Number.isFinite(value) ? undefined : String(value);
  if (['bigint', 'function', 'symbol'].includes(typeof value)) return `a ${typeof value}`;
  if (typeof value !== 'object' || value === null) return undefined;

  const type = Object.prototype.toString.call(value).slice('[object '.length, -1);
  return ['Object', 'Array', 'Module'].includes(type) ? undefined : `of the type ${type}`;
}

export function outcomeOfThrown(thrown: unknown, declaredCodes: string[]): HostOutcome {
  const { code, message, retryAfterMs } = Object(thrown) as Record<string, unknown>;
  if (typeof code !== 'string' || !declaredCodes.includes(code)) {
    return { status: 'threw', diagnosis: describe(thrown) };
  }
  const isDelay = typeof retryAfterMs === 'number' && retryAfterMs >= 0 && retryAfterMs < Infinity;
  return {
    status: 'declared',
    code,
    message: typeof message === 'string' ? message.slice(0, MAX_TEXT_LENGTH) : undefined,
    retry_after_ms: isDelay ? Math.ceil(retryAfterMs) : undefined,
  };
}

/** With its own fields, its causes, and those frames of its stack that its author can act on. */
export function describe(thrown: unknown): string {
  const text = inspect(thrown).slice(0, MAX_TEXT_LENGTH);
  return text.replace(FRAME, (frame) => (isHostOrNode(frame) ? '' : frame));
}

/** The host is bundled into one file, so this module's address is that of all of it. */
function isHostOrNode(frame: string): boolean {
  return frame.includes(import.meta.url) || /[ (]node:/.test(frame);
}
