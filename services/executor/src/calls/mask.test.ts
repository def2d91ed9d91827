import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { Mask, MASKED } from './mask.js';

describe('Mask', () => {
  test('hides a value as it is, escaped for JSON and encoded for a URL', () => {
    const encodings = [
      (value: string) => value,
      (value: string) => JSON.stringify(value).slice(1, -1),
      (value: string) => new URLSearchParams({ v: value }).toString().slice(2),
      encodeURIComponent,
      encodeURI,
    ];
    const secrets = fc.string({ unit: 'grapheme' }).map((text) => `s3${text}t`);
    fc.assert(
      fc.property(secrets, fc.constantFrom(...encodings), (secret, encode) => {
        expect(new Mask([secret]).text(`<${encode(secret)}>`)).toBe(`<${MASKED}>`);
      }),
      { seed: 1 },
    );
  });

  test("hides the spellings of Python's json and urllib", () => {
    const mask = new Mask(['é/a b!']);
    expect(mask.text('\\u00e9/a b! %C3%A9/a%20b%21')).toBe(`${MASKED} ${MASKED}`);
  });

  test("hides the spelling of Python's repr", () => {
    expect(new Mask([String.raw`a'b"c\d`]).text(String.raw`'a\'b"c\\d'`)).toBe(`'${MASKED}'`);
  });

  test('hides a value inside base64, wherever in the encoded text it starts', () => {
    for (const user of ['a', 'ab', 'abc']) {
      const masked = new Mask(['correct horse']).text(btoa(`${user}:correct horse!`));
      expect(masked).toMatch(/^.{1,6}\[redacted\].{1,5}$/);
    }
  });

  test('hides a value whose case a URL or a server has changed', () => {
    const mask = new Mask(['Token/Of/Shop']);
    expect(mask.text('token/of/shop Token%2fOf%2fShop')).toBe(`${MASKED} ${MASKED}`);
  });

  test('leaves nothing of values that overlap', () => {
    expect(new Mask(['abcd', 'cdef']).text('abcdef!')).toBe(`${MASKED}!`);
  });

  test('hides one line of a value that has several', () => {
    const mask = new Mask(['{\n0123456789abcdef\n}']);
    expect(mask.text('{ 0123456789abcdef }')).toBe(`{ ${MASKED} }`);
  });

  test('keeps JSON valid and its other numbers exact', () => {
    const json = '{"id":9007199254740993123,"pin":4711,"a\\u0062c":"x abc","on":true}';
    expect(new Mask(['4711', 'abc', 'true', '']).json(json)).toBe(
      `{"id":9007199254740993123,"pin":"${MASKED}","${MASKED}":"x ${MASKED}","on":true}`,
    );
  });
});
