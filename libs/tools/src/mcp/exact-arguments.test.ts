import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { describe, expect, it } from 'vitest';
import { MAX_JSON_DEPTH } from '#json';
import { EXACT_ARGUMENTS, NOT_UTF8, withExactArguments } from './exact-arguments.js';

/** The `params` that the stdio transport reads, if the message arrives a byte at a time. */
async function passedOn(params: string, encoding: BufferEncoding = 'utf8'): Promise<unknown> {
  const bytes = [...Buffer.from(`{"params":${params}}\r\n`, encoding)];
  const input = Readable.from(
    bytes.map((byte) => Buffer.of(byte)),
    { objectMode: false },
  );
  return (JSON.parse(await text(withExactArguments(input))) as { params: unknown }).params;
}

describe('a message over stdio', () => {
  it('keeps its text, even a Unicode line separator', async () => {
    const params = { arguments: { note: 'Grüße\u2028世界\u2029😀\u0085' } };
    expect(await passedOn(JSON.stringify(params))).toEqual(params);
  });

  it('is marked if it is not UTF-8', async () => {
    const params = await passedOn('{"arguments":{"note":"Müller"}}', 'latin1');
    expect(params).toHaveProperty('_meta', { [NOT_UTF8]: true });
  });

  it('keeps every digit of arguments that nest as deep as any input may', async () => {
    const deepest = `${'{"a":'.repeat(MAX_JSON_DEPTH)}1861234567890123457${'}'.repeat(MAX_JSON_DEPTH)}`;
    const params = await passedOn(`{"arguments":${deepest}}`);
    expect(params).toHaveProperty('_meta', { [EXACT_ARGUMENTS]: deepest });
  });

  it('keeps every digit of the arguments, and takes the last of duplicate keys', async () => {
    const last = '{"id":1861234567890123457}';
    const params = await passedOn(`{"arguments":{"id":1},"arguments":${last}}`);
    expect(params).toHaveProperty('_meta', { [EXACT_ARGUMENTS]: last });
  });
});
