import { inspect } from 'node:util';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { generateMeshKey, MeshKey, UnsealError } from './mesh-key.js';

const SECRET = '0123456789abcdef'.repeat(4);
const key = new MeshKey(SECRET);
const anyText = fc.string({ unit: 'grapheme' });

test('another replica opens what was sealed, in the same context only', () => {
  const replica = new MeshKey(SECRET.toUpperCase());
  const opens = fc.property(anyText, anyText, (context, text) => {
    const sealed = key.seal(context, text);
    expect(replica.open(context, sealed)).toBe(text);
    expect(() => replica.open(`${context}.`, sealed)).toThrow(UnsealError);
  });
  fc.assert(opens, { seed: 1 });
});

test('sealed text names its key, and differs each time', () => {
  const sealed = key.seal('here', 'a token');
  expect(MeshKey.idOf(sealed)).toBe(key.id);
  expect(key.seal('here', 'a token')).not.toBe(sealed);
  expect(() => new MeshKey(generateMeshKey()).open('here', sealed)).toThrow(UnsealError);
});

test('text that was changed or cut short does not open', () => {
  const [id, body] = key.seal('here', 'a token').split('.') as [string, string];
  const bytes = Buffer.from(body, 'base64url');
  for (const index of bytes.keys()) {
    const changed = bytes.map((byte, at) => (at === index ? byte ^ 1 : byte));
    for (const damaged of [Buffer.from(changed), bytes.subarray(0, index)]) {
      expect(() => key.open('here', `${id}.${damaged.toString('base64url')}`)).toThrow(UnsealError);
    }
  }
});

test('stored text still opens, and stored hashes still match', () => {
  expect(key.open('here', 'b1a2406c7dcb.pFkqcmOn6MNvB9VQN8FZsF8-pQVwW1ZYER7Ot0Zo4wmcd3I')).toBe(
    'a token',
  );
  expect(key.hash('ada')).toBe('a5fa4fc3cf4ed0414250d1807b981dc1651265d20a66a7768a8f444c3e656d1d');
});

test('printing a key shows only its id', () => {
  expect(inspect(key, { showHidden: true })).toBe(`MeshKey { id: '${key.id!}' }`);
});

test('without a key, sealing is refused with the cure', () => {
  expect(() => new MeshKey().seal('here', 'a token')).toThrow('SKILLBUS_MESH_KEY');
});
