import { expect, it } from '@jest/globals';
import { json, ref, skillOf } from '../testing/documents.js';

const TEXT = { type: 'string' };
const object = (properties: object, rest = {}) => ({ type: 'object', properties, ...rest });

function bothWays(schema: object, schemas: object = {}) {
  const operation = { requestBody: json(schema), responses: { 200: json(schema) } };
  return skillOf(operation, { components: { schemas } });
}

it.each<[string, object, unknown[], unknown[]]>([
  ['a nullable enum', { ...TEXT, enum: ['a'], nullable: true }, ['a', null], ['b']],
  ['a nullable reference', { allOf: [ref('Id')], nullable: true }, ['a', null], [1]],
  ['a branch for null', { anyOf: [ref('Id'), { nullable: true }] }, ['a', null], [1]],
  ["3.0's exclusive bound", { type: 'number', minimum: 0, exclusiveMinimum: true }, [1], [0]],
  ['a 64-bit bound', { type: 'integer', maximum: 2 ** 63 }, [1], ['1']],
  ['numbers listed for a text', { ...TEXT, enum: [1, true] }, ['1', 'true'], [1]],
  ['a tuple of draft-07', { type: 'array', items: [TEXT], additionalItems: false }, [['a']], [[1]]],
  ['a field marked as required', object({ a: { ...TEXT, required: true } }), [{ a: '' }], [{}]],
  ["3.1's const and types", { type: ['string', 'null'], const: 'a' }, ['a'], ['b']],
])('reads %s', (_, field, right, wrong) => {
  const { takes, gives } = bothWays(object({ field }), { Id: TEXT });
  for (const check of [takes, gives]) {
    expect(right.filter((value) => !check({ field: value }))).toEqual([]);
    expect(wrong.filter((value) => check({ field: value }))).toEqual([]);
  }
});

it('requires a field only in the direction in which it travels', () => {
  const base = object({ id: ref('Id'), pin: { ...TEXT, writeOnly: true } });
  const schemas = { Base: base, Id: { ...TEXT, readOnly: true } };
  const { takes, gives } = bothWays({ allOf: [ref('Base'), { required: ['id', 'pin'] }] }, schemas);
  expect([takes({ pin: 'a' }), takes({}), takes({ pin: 'a', id: 'b' })]).toEqual([
    true,
    false,
    false,
  ]);
  expect([gives({ id: 'a' }), gives({})]).toEqual([true, false]);
});

it('leaves defaults to the API, so that an update resets nothing', () => {
  const { checkInput, contract } = bothWays(object({ public: { type: 'boolean', default: true } }));
  expect(checkInput({})).toEqual({ ok: true, value: {} });
  expect(contract.input_schema).toMatchObject({
    properties: { public: { description: 'Default: true.' } },
  });
});

it('reads children that extend the parent which chooses among them', () => {
  const child = (field: string) => ({
    allOf: [ref('Pet'), object({ [field]: TEXT }, { required: [field] })],
  });
  const Pet = object({ kind: TEXT }, { required: ['kind'], oneOf: [ref('Cat'), ref('Dog')] });
  const { takes, notes } = bothWays(ref('Pet'), { Pet, Cat: child('purr'), Dog: child('bark') });
  expect(takes({ body: { kind: 'cat', purr: 'a' } })).toBe(true);
  expect(takes({ body: { kind: 'cat' } })).toBe(false);
  expect(notes).toEqual([]);
});

it.each([
  [{ ...TEXT, pattern: '^(?!a)' }, 'linear time'],
  [{ type: 'file' }, 'not one of JSON'],
  [ref('Absent'), 'leads nowhere'],
  [{ $ref: 'https://example.com/a.json' }, 'Nothing is fetched'],
  [{ not: { pattern: '(?=b)' } }, '"not" is not checked'],
  [ref('Loop'), 'not checked: Loop'],
])('says that it does not check %j', (field, reason) => {
  const { takes, notes } = bothWays(object({ field }), { Loop: { allOf: [ref('Loop')] } });
  expect(takes({ field: 'a' })).toBe(true);
  expect(notes).toContainEqual(expect.stringContaining(reason));
});

it('checks the nearest parts of a schema that is too large for a contract', () => {
  const link = (index: number) =>
    object({ next: ref(`S${index + 1}`) }, { description: 'x'.repeat(900) });
  const schemas = Object.fromEntries(Array.from({ length: 400 }, (_, at) => [`S${at}`, link(at)]));
  const { gives, notes } = skillOf(
    { responses: { 200: json(ref('S0')) } },
    { components: { schemas } },
  );
  expect([gives({ next: { next: {} } }), gives({ next: { next: 1 } })]).toEqual([true, false]);
  expect(notes).toEqual([expect.stringContaining('more than a contract can hold')]);
});
