import { expect, test } from '@jest/globals';
import { storedFormat } from './stored-format.js';

test('reads its own format and refuses a later one', () => {
  const first = storedFormat<{ a: number }>('A thing', 1);
  expect(first.decode(first.encode({ a: 1 }))).toEqual({ a: 1 });
  expect(() => first.decode(storedFormat('A thing', 2).encode({ a: 1 }))).toThrow(
    'A thing is stored in format 2, and this release knows format 1',
  );
});
