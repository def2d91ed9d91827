import fc from 'fast-check';
import { expect, test } from 'vitest';
import { type NumberReader, parseJson } from './parse.js';

const anyNumber: NumberReader = () => 'number';

/** Mostly the first, so that many texts differ from the compact form in only one or two places. */
const mostly = (usual: string[], odd: string[]): fc.Arbitrary<string> =>
  fc.oneof({ weight: 6, arbitrary: fc.constantFrom(...usual) }, fc.constantFrom(...odd));

const gap = mostly([''], [' ', '\n', '\r', '\t']);
const character = mostly(
  ['a', 'b', 'é', '😀', '\u2028', '/', ':', ',', '\\"', '\\\\', '\\n', '\\t'],
  ['\\/', '\\u0061', '\\u001f', '\\ud800', '\ud800', '\\ud83d\\ude00', '\uFEFF', '1'],
);
const string = fc.array(character, { maxLength: 2 }).map((all) => `"${all.join('')}"`);
const key = fc.oneof(string, mostly(['"a"', '"b"'], ['"0"', '"1"', '"__proto__"', '"toJSON"']));
const scalar = mostly(
  ['0', '-7', '100', '0.5', '0.001', '1e-7', '0.30000000000000004', 'true', 'false', 'null'],
  [
    '-0',
    '1.0',
    '1e2',
    '1e3',
    '1E9',
    '1e-3',
    '0.0000001',
    '1e400',
    '0.10000000000000001',
    '0.30000000000000005',
    '9007199254740993',
  ],
);

const { text: anyText } = fc.letrec<{ text: string }>((tie) => {
  const joined = (part: fc.Arbitrary<string>) => fc.array(part, { maxLength: 3 }).map(String);
  const field = fc.tuple(key, tie('text')).map((pair) => pair.join(':'));
  const value = fc.oneof(
    { maxDepth: 2 },
    scalar,
    string,
    joined(tie('text')).map((items) => `[${items}]`),
    joined(field).map((fields) => `{${fields}}`),
  );
  return { text: fc.tuple(gap, value).map((parts) => parts.join('')) };
});

function compactOf(source: string | Uint8Array): string | undefined {
  const parsed = parseJson(source, anyNumber);
  if (!parsed.ok) throw new Error(`The text is ${parsed.fault}.`);
  return parsed.compact;
}

test('a text is called compact only if it is exactly what its value would be written as', () => {
  const counts = { compact: 0, other: 0 };
  fc.assert(
    fc.property(anyText, (text) => {
      const compact = compactOf(text);
      counts[compact === undefined ? 'other' : 'compact']++;
      return compact === undefined || compact === JSON.stringify(JSON.parse(text));
    }),
    { seed: 1, numRuns: 10_000 },
  );
  expect(Math.min(counts.compact, counts.other)).toBeGreaterThan(2000);
});

test('what JavaScript writes of words, lines of text and safe numbers is known to be compact', () => {
  const words = fc.string({ unit: fc.constantFrom('a', 'é', '😀', ' ', '"', '\\', '/', '\n') });
  const number = fc.double({ min: -1e15, max: 1e15, noNaN: true });
  const row = fc.dictionary(words, fc.oneof(words, number, fc.boolean(), fc.constant(null)));
  fc.assert(
    fc.property(fc.array(row), (rows) => {
      const text = JSON.stringify(rows);
      expect(compactOf(Buffer.from(text))).toBe(text);
    }),
    { seed: 2 },
  );
});

test.each([
  ['a duplicate key', '{"role":"admin","role":"user"}'],
  ['a duplicate key whose length an exponent makes up for', '{"a":0,"a":1e8}'],
  ['white space whose length an exponent makes up for', '[\n1e3]'],
  ['a number that is rounded to one of the same length', '[9007199254740993]'],
  ['an integer that another language would read as a fraction', '[1.0]'],
  ['a lone surrogate', '"\ud800"'],
])('a text with %s is not compact', (_, text) => {
  expect(compactOf(text)).toBeUndefined();
});
