import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import type { ShapeField } from '#protocol';
import { draftOf, inputOf } from './draft.js';

function field(name: string, type: string, fields: ShapeField[] = []): ShapeField {
  return { name, types: [type], fields, required: false, rules: {}, choices: [] };
}

const shape = field('', 'object', [
  field('id', 'string'),
  field('count', 'integer'),
  field('gift', 'boolean'),
  field('tags', 'array'),
  field('ship/to', 'object', [field('city', 'string')]),
]);

it('gives back any input that fits the form', () => {
  const text = fc.string({ minLength: 1, unit: 'grapheme' });
  const inputs = fc.record(
    {
      'ship/to': fc.record({ city: text }),
      id: text,
      count: fc.integer(),
      gift: fc.boolean(),
      tags: fc.array(text),
    },
    { requiredKeys: [] },
  );
  const property = fc.property(inputs, (input) => {
    expect(JSON.parse(inputOf(shape, draftOf(shape, JSON.stringify(input))!))).toEqual(input);
  });
  fc.assert(property, { seed: 1 });
});

it('keeps digits as they are typed', () => {
  const input = inputOf(shape, { '/id': '007', '/count': '9007199254740993' });
  expect(input.replace(/\s/g, '')).toBe('{"id":"007","count":9007199254740993}');
});

it.each(['{"other": 1}', '{"id": ""}', '{"id": null}', '{"id": 7}', '[]', '{"id":'])(
  'does not put %s in the form, which would change it',
  (json) => expect(draftOf(shape, json)).toBeUndefined(),
);
