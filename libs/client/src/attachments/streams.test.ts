import { Readable } from 'node:stream';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { mapAhead, splitInto } from './streams.js';

it('splits any pieces into whole chunks and a rest, with the same bytes', () =>
  fc.assert(
    fc.asyncProperty(
      fc.array(fc.uint8Array()),
      fc.integer({ min: 1, max: 9 }),
      async (pieces, size) => {
        const chunks = (await Readable.from(splitInto(size, pieces)).toArray()) as Buffer[];
        const whole = Buffer.concat(pieces);
        expect(Buffer.concat(chunks)).toEqual(whole);
        expect(chunks).toHaveLength(Math.ceil(whole.length / size));
        expect(chunks.slice(0, -1).filter(({ length }) => length !== size)).toEqual([]);
      },
    ),
    { seed: 1 },
  ));

it('takes no more items than its reader has room for', async () => {
  const started: number[] = [];
  const results = mapAhead([1, 2, 3, 4, 5], 2, (item) => Promise.resolve(started.push(item)));
  await results.next();
  expect(started).toEqual([1, 2]);
  await results.next();
  expect(started).toEqual([1, 2, 3]);
});
