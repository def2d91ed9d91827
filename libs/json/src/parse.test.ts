import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { canonicalJson } from './canonical.js';
import { parseJson } from './parse.js';

const nested = (depth: number) => '['.repeat(depth) + ']'.repeat(depth);

describe('parseJson', () => {
  test('reads back whatever JavaScript writes, short of integers that are not safe', () => {
    const number = fc.oneof(fc.maxSafeInteger(), fc.double({ min: -1e15, max: 1e15, noNaN: true }));
    const value = fc.dictionary(fc.string(), fc.array(fc.oneof(number, fc.string())));
    fc.assert(
      fc.property(value, (sent) => {
        const text = JSON.stringify(sent);
        expect(parseJson(Buffer.from(text))).toEqual({
          ok: true,
          value: JSON.parse(text) as unknown,
        });
      }),
      { seed: 1 },
    );
  });

  test('refuses every integer that would be rounded, wherever it stands', () => {
    const unsafe = fc.bigInt({ min: 2n ** 53n, max: 10n ** 30n });
    fc.assert(
      fc.property(unsafe, fc.constantFrom('', '-'), fc.constantFrom('', ' \n'), (id, sign, gap) => {
        expect(parseJson(`{"a/b":[0,${gap}${sign}${id}]}`)).toEqual({
          ok: false,
          fault: 'inexact',
          numbers: [{ path: '/a~1b/1', literal: `${sign}${id}` }],
        });
      }),
      { seed: 2 },
    );
  });

  test.each(['1e400', '1e-400', '0.1234567890123456789012'])('refuses %s', (literal) => {
    expect(parseJson(literal)).toMatchObject({ ok: false, fault: 'inexact' });
  });

  test('leaves long digits in a string alone', () => {
    const value = { note: 'ids: 12345678901234567890' };
    expect(parseJson(JSON.stringify(value))).toEqual({ ok: true, value });
  });

  test('allows 64 levels and no more', () => {
    expect(parseJson(nested(64)).ok).toBe(true);
    expect(parseJson(nested(65))).toEqual({ ok: false, fault: 'too_deep' });
    expect(parseJson(nested(400_000))).toEqual({ ok: false, fault: 'too_deep' });
  });

  test('skips a byte-order mark and refuses bytes that are not UTF-8', () => {
    expect(parseJson(Buffer.from('\uFEFF{"a":1}'))).toEqual({ ok: true, value: { a: 1 } });
    expect(parseJson(Buffer.from('"caf\xe9"', 'latin1'))).toMatchObject({ fault: 'malformed' });
  });

  test.each(['{"card": hunter2}', `{"padding": "${'x'.repeat(80)}", "card": hunter2}`, 'hunter2'])(
    'does not quote malformed text: %s',
    (text) => {
      const parsed = parseJson(text);
      expect(parsed).toMatchObject({ fault: 'malformed' });
      expect(JSON.stringify(parsed)).not.toContain('unter2');
    },
  );
});

test('canonical JSON does not depend on the order of keys', () => {
  expect(canonicalJson({ b: [{ d: 1, c: 2 }], a: null })).toBe('{"a":null,"b":[{"c":2,"d":1}]}');
});
