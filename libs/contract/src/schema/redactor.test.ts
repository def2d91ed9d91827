import { expect, it } from '@jest/globals';
import type { Json } from '#json';
import { compileRedactor } from './redactor.js';

const MASK = '[redacted]';
const redact = compileRedactor({
  type: 'object',
  properties: {
    name: { type: 'string' },
    password: { anyOf: [{ $ref: '#secret' }, { type: 'null' }] },
    cards: { type: 'array', items: { type: 'object', properties: { pin: { $ref: '#secret' } } } },
    vault: { additionalProperties: { sensitive: true } },
  },
  $defs: { secret: { $anchor: 'secret', sensitive: true } },
});

it('masks through references, branches, lists and maps, without mutating', () => {
  const value = { name: 'n', password: 'p', cards: [{ pin: 12, bank: 'b' }], vault: { k: ['v'] } };
  const before = JSON.stringify(value);
  expect(redact(value)).toEqual({
    value: { name: 'n', password: MASK, cards: [{ pin: MASK, bank: 'b' }], vault: { k: MASK } },
    hidden: ['p', '12', 'v'],
  });
  expect(JSON.stringify(value)).toBe(before);
});

it.each<[string, Json]>([
  ['under a misspelt name', { ' Pasword': 'hunter2' }],
  ['under a misspelt parent', { vaults: { k: 'hunter2' } }],
  ['in a wrapper', { input: { password: 'hunter2' } }],
  ['in a list where an object belongs', [{ password: 'hunter2' }]],
  ['in an object where a list belongs', { cards: { pin: 'hunter2' } }],
  ['in JSON sent as text', '{"password":"hunter2"}'],
])('masks a sensitive value %s', (_, value) => {
  expect(JSON.stringify(redact(value).value)).not.toContain('hunter2');
});

it('returns the same object when nothing is sensitive', () => {
  const value = { password: 'p' };
  expect(compileRedactor({ properties: { password: {} } })(value).value).toBe(value);
  expect(compileRedactor(undefined)(value).value).toBe(value);
});
