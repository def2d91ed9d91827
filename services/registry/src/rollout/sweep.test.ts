import { expect, it } from '@jest/globals';
import { Sweep } from './sweep.js';

const mapOf = (keys: string) => new Map(Array.from(keys, (key) => [key, true]));

it('gives all of a small map every time', () => {
  const sweep = new Sweep(mapOf('ab'));
  expect([sweep.next(5), sweep.next(5)]).toEqual([new Set('ab'), new Set('ab')]);
  expect(new Sweep(mapOf('')).next(5).size).toBe(0);
});

it('goes round a large one, taking in what was added and leaving out what was removed', () => {
  const map = mapOf('abcd');
  const sweep = new Sweep(map);
  expect(sweep.next(2)).toEqual(new Set('ab'));
  map.set('e', true).delete('c');
  expect([sweep.next(2), sweep.next(2)]).toEqual([new Set('de'), new Set('ab')]);
});
