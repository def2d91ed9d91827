import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseBigJson, stringifyBigJson } from './bigints.js';
import { canonicalJson } from './canonical.js';
import { mayBeRounded } from './numbers.js';
import { parseJson } from './parse.js';

const nested = (depth: number) => '['.repeat(depth) + ']'.repeat(depth);

describe('parseJson', () => {
  test('reads back whatever JavaScript writes', () => {
    const number = fc.double({ noNaN: true, noDefaultInfinity: true });
    const value = fc.dictionary(fc.string(), fc.array(fc.oneof(number, fc.string())));
    fc.assert(
      fc.property(value, (sent) => {
        const text = JSON.stringify(sent);
        expect(parseJson(Buffer.from(text))).toHaveProperty('value', JSON.parse(text));
      }),
      { seed: 1 },
    );
  });

  test('refuses every integer that would be rounded, wherever it stands', () => {
    const unsafe = fc.bigInt({ min: 2n ** 53n, max: 10n ** 30n }).map((id) => id * 10n + 1n);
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

  test.each([
    '6.022e23',
    '1E+308',
    '10000000000000000',
    '9007199254740992',
    '1.500000000000000000000',
    '0.10000000000000001',
    '3.14159265358979311600',
  ])('takes %s, which loses nothing by being read', (literal) => {
    expect(parseJson(literal)).toEqual({ ok: true, value: Number(literal) });
  });

  test('keeps the digits of a long number as a string where the reader asks for that', () => {
    const text = '{"id": 1861234567890123457, "mass": 6.022e23, "count": 5}';
    expect(parseJson(text, ({ path }) => (path[0] === 'id' ? 'string' : 'number'))).toEqual({
      ok: true,
      value: { id: '1861234567890123457', mass: 6.022e23, count: 5 },
    });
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
    expect(parseJson(Buffer.from('\uFEFF{"a":1}'))).toEqual({
      ok: true,
      value: { a: 1 },
      compact: '{"a":1}',
    });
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

test('an integer of any length is written and read back whole, and no string is taken for one', () => {
  const long = fc.bigInt({ min: 2n ** 53n, max: 2n ** 256n });
  const leaf = fc.oneof(
    long,
    long.map((id) => -id),
    long.map(String),
    fc.maxSafeInteger(),
    fc.string(),
  );
  fc.assert(
    fc.property(fc.array(fc.record({ leaf })), (value) => {
      expect(parseBigJson(stringifyBigJson(value))).toEqual(value);
    }),
    { seed: 3 },
  );
});

test('every 64-bit id that parsing changes is known as one that may be rounded', () => {
  fc.assert(
    fc.property(fc.bigInt({ min: 2n ** 53n, max: 2n ** 64n }), (id) => mayBeRounded(Number(id))),
    { seed: 4 },
  );
  expect([6.022e23, 0.1 + 0.2, Number.MAX_SAFE_INTEGER].filter(mayBeRounded)).toEqual([]);
});

test('writes long numbers as asked, and leaves long ids in strings alone', () => {
  const value = { id: '2024052112345678', all: [2n ** 63n, 'a"b', -(2 ** 60), 1e21], last: 7n };
  expect(stringifyBigJson(value, (number) => number.toExponential(1))).toBe(
    '{"id":"2024052112345678","all":[9223372036854775808,"a\\"b",-1.2e+18,1.0e+21],"last":7}',
  );
  expect([2 ** 60, 1e21].map((number) => stringifyBigJson(number, () => 'long'))).toEqual([
    'long',
    'long',
  ]);
});
