import { isUtf8 } from 'node:buffer';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import {
  isJsonObject,
  type JsonObject,
  MAX_JSON_DEPTH,
  type NumberReader,
  type ParsedJson,
  parseJson,
} from '#json';
import { textAt } from '../arguments.js';

/** The SDK reads numbers as doubles, so arguments with a long number pass it as text, in `_meta`. */
export const EXACT_ARGUMENTS = 'skillbus/arguments';
/** Set in `_meta` if decoding has replaced some of the message's bytes. */
export const NOT_UTF8 = 'skillbus/not-utf8';

const ARGUMENTS = ['params', 'arguments'];

const decoder = new TextDecoder();

/** Parses a JSON-RPC message, and notes in its `_meta` what that has lost of a call's arguments. */
export function parseMessage(bytes: Uint8Array): ParsedJson {
  const text = decoder.decode(bytes);
  let longNumbers = 0;
  const count: NumberReader = () => {
    longNumbers++;
    return 'number';
  };
  const parsed = parseJson(text, count, MAX_JSON_DEPTH + ARGUMENTS.length);
  if (!isUtf8(bytes)) return withMeta(parsed, { [NOT_UTF8]: true });
  const exact = longNumbers > 0 ? textAt(text, ARGUMENTS) : undefined;
  return exact === undefined ? parsed : withMeta(parsed, { [EXACT_ARGUMENTS]: exact });
}

/** The same for the stdio transport, which takes a stream with a message on each line. */
export function withExactArguments(input: Readable): Readable {
  async function* lines(): AsyncGenerator<string> {
    // Latin-1 keeps the bytes. In UTF-8, newer versions of Node also end a line at U+2028.
    for await (const line of createInterface({ input: input.setEncoding('latin1') })) {
      const bytes = Buffer.from(line, 'latin1');
      const parsed = parseMessage(bytes);
      yield `${parsed.ok ? JSON.stringify(parsed.value) : bytes.toString()}\n`;
    }
  }
  return Readable.from(lines(), { objectMode: false });
}

function withMeta(parsed: ParsedJson, added: JsonObject): ParsedJson {
  if (!parsed.ok || !isJsonObject(parsed.value)) return parsed;
  const { params } = parsed.value;
  if (!isJsonObject(params)) return parsed;
  const _meta = { ...(isJsonObject(params._meta) && params._meta), ...added };
  return { ok: true, value: { ...parsed.value, params: { ...params, _meta } } };
}
