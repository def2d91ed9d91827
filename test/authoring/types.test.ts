import { mkdir, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { removeFolder, ROOT, runCli, temporaryFolder, TestProcess } from '../support/index.js';

const QUOTE = `---
description: Quote a parcel. */ """ \\
input_schema:
  country: enum[DE, FR]
  grams: { type: integer, default: 100, description: 'Ends a comment: */ """' }
  broken: { type: integer, default: none }
output_schema:
  price_cents: integer
  from: { type: [string, 'null'] }
  x-note: { type: string, required: false }
errors: { TOO_HEAVY: It is too heavy. }
---`;

const TREE = `---
description: A tree of parts.
input_schema:
  $ref: '#/$defs/part'
  $defs:
    part:
      type: object
      required: [name]
      properties:
        name: { type: string }
        children: { type: array, items: { $ref: '#/$defs/part' } }
        spare: { anyOf: [{ $ref: '#/$defs/part' }, { type: 'null' }] }
---`;

/** Each expected error fails the compilation if it does not occur. */
const PROGRAM = `import { connect, unwrap } from 'skillbus';
import type { QuoteError, QuoteHandler } from './skills.js';

const client = await connect();
export const cents: number = unwrap(await client.invoke('quote', { country: 'DE' })).price_cents;
export const text: string = unwrap(await client.invoke('returns-policy')).instructions;
await client.invoke('a_tree', { name: 'a', spare: null, children: [{ name: 'b', children: [] }] });
await client.invoke(String(cents), { anything: true });
export const code: QuoteError = 'TOO_HEAVY';
// @ts-expect-error
await client.invoke('quote', { country: 'US' });
// @ts-expect-error
await client.invoke('quote');
// @ts-expect-error
await client.invoke('qoute', { country: 'DE' });
// @ts-expect-error
await client.invoke('a_tree', { name: 'a', children: [{ name: 'b', children: [{ name: 3 }] }] });

export const handler: QuoteHandler = ({ grams }) => ({ price_cents: grams, from: null });
export const nested: QuoteHandler = (_, ctx) => ctx.invoke('quote', { country: 'DE' });
// @ts-expect-error
export const misspelt: QuoteHandler = (_, ctx) => ctx.invoke('quote', { county: 'DE' });
// @ts-expect-error
export const unfilled: QuoteHandler = ({ broken }) => ({ price_cents: broken, from: null });
`;

const PYTHON = `import skill_types as types
print(sorted(types.QuoteOutput.__annotations__), types.QuoteError, types.typed(7))`;

const cwd = await temporaryFolder({
  'skills/quote/SKILL.md': QUOTE,
  'skills/quote/handler.js': '',
  'skills/a_tree/SKILL.md': TREE,
  'skills/a_tree/run.py': '',
  'skills/a-tree/SKILL.md': 'Its types would have the same names.',
  'skills/returns-policy/SKILL.md': 'How to answer questions about returns.',
  'package.json': '{"type": "module"}',
  'program.ts': PROGRAM,
});
afterAll(() => removeFolder(cwd));

async function run(command: string, ...args: string[]) {
  const program = new TestProcess(command, args, { cwd });
  return { code: (await program.exited).code, output: program.output.trim() };
}

test('TypeScript types client.invoke by skill name, and handlers', async () => {
  await runCli(['types', 'skills', '--out', 'skills.d.ts'], { cwd });
  await mkdir(join(cwd, 'node_modules'));
  await symlink(ROOT, join(cwd, 'node_modules/skillbus'));
  const tsc = join(ROOT, 'node_modules/.bin/tsc');
  const types = ['--types', 'node', '--typeRoots', join(ROOT, 'node_modules/@types')];
  const options = ['--noEmit', '--strict', '--skipLibCheck', '--module', 'nodenext', ...types];

  expect(await run(process.execPath, tsc, ...options, 'program.ts')).toEqual({
    code: 0,
    output: '',
  });
}, 180_000);

test('the Python types load, with fields that a class could not name', async () => {
  await runCli(['types', 'skills', '--out', 'skill_types.py'], { cwd });
  expect(await run('python3', '-c', PYTHON)).toEqual({
    code: 0,
    output: `['from', 'price_cents', 'x-note'] t.Literal["TOO_HEAVY"] 7`,
  });
});
