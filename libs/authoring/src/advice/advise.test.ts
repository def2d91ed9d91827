import { afterAll, expect, it } from 'vitest';
import { loadSkills } from '#contract/folder';
import { type Files, removeFolder, temporaryFolder } from '../../../../test/support/files.js';
import { adviseOn } from './advise.js';

const SOUND = {
  domain: 'orders',
  description: 'Look up the delivery status of one order.',
  effect: 'read',
  owner: 'orders-team',
  examples: '[Where is my order?]',
  not_for: '[Cancel my order]',
  permissions: '[order:read]',
};

type Keys = Record<string, string | undefined>;

const folders: string[] = [];
afterAll(() => Promise.all(folders.map(removeFolder)));

/** One key a line, from line 2. A key that is not in SOUND is on line 9. */
function skillMd(keys: Keys): string {
  const lines = Object.entries<string | undefined>({ ...SOUND, ...keys }).map(([key, value]) =>
    value === undefined ? '' : `${key}: ${value}`,
  );
  return `---\n${lines.join('\n')}\n---\n`;
}

async function adviceOn(keys: Keys, files: Files = {}): Promise<string[]> {
  const handler: Files =
    keys.http || keys.steps || 'orders/mine/run.py' in files
      ? {}
      : { 'orders/mine/handler.ts': '' };
  const folder = await temporaryFolder({
    'orders/mine/SKILL.md': skillMd(keys),
    ...handler,
    ...files,
  });
  folders.push(folder);
  const all = await loadSkills(folder);
  const mine = all.find(({ name }) => name === 'mine')!;
  expect(mine.problems).toEqual([]);
  return (await adviseOn(mine, all)).map(({ file, line, message }) => `${file}:${line} ${message}`);
}

const STOCK = { 'stock/count/SKILL.md': skillMd({ domain: 'stock' }), 'stock/count/run.py': '' };
const TOKEN = ['ghp', 'a1B2'.repeat(9)].join('_');

it.each<[Keys, Files, RegExp]>([
  [{ description: 'A helper that handles various tasks.' }, {}, /^SKILL.md:3 .*too vague/],
  [
    { description: 'Creates, updates or deletes orders.' },
    {},
    /many purposes \(create, update, delete\)/,
  ],
  [{ input_schema: '{ on: boolean }' }, {}, /^SKILL.md:9 .*`on` has no `description`/],
  [
    { input_schema: '{ n: { type: integer, minimum: 1, description: A. } }' },
    {},
    /Give it a `maximum`\.$/,
  ],
  [
    {},
    {
      'orders/mine/schema.json':
        '{"type": "object", "properties": {\n"a": {"type": "string", "description": "A."}}}',
    },
    /^schema.json:2 .*`a` is unbounded/,
  ],
  [{ examples: undefined }, {}, /no `examples`/],
  [{ not_for: undefined }, {}, /no `not_for`/],
  [{ owner: undefined }, {}, /no `owner`/],
  [{ effect: undefined }, {}, /taken for a write/],
  [{ effect: 'write', permissions: undefined }, {}, /no `permissions`.*\[orders:write\]/],
  [{ http: '{ url: "${SHOP_URL}/a" }' }, {}, /no `fallback`/],
  [
    { http: '{ url: "https://api.example.com/a" }', effect: 'write' },
    {},
    /:9 The host api.example.com is hard-coded/,
  ],
  [
    { network: '[api.example.com]', effect: 'write' },
    {},
    /:9 The host api.example.com is hard-coded/,
  ],
  [
    { total_timeout_ms: '5000', timeout_ms: '3000', retries: '1' },
    {},
    /:9 .*cannot fit 2 attempts/,
  ],
  [{ dependencies: '[cuont]' }, STOCK, /:9 .*cuont, which is missing.*Did you mean count/],
  [
    { fallback: 'old' },
    { 'old/SKILL.md': skillMd({ status: 'deprecated', replacement: 'fresh' }) },
    /old, which is deprecated. Move to fresh/,
  ],
  [
    {},
    {
      'package.json': '{"dependencies": {\n"pad": "^2.0.0", "trim": "^1.0.0"}}',
      'node_modules/pad/package.json': '{"version": "1.3.0"}',
      'node_modules/trim/package.json': '{"version": "1.3.0"}',
    },
    /^\.\.\/\.\.\/package.json:2 pad 1.3.0 is installed, outside the declared range \^2.0.0/,
  ],
  [
    {},
    { ...STOCK, 'orders/mine/handler.ts': "\nimport '../../stock/db.js';" },
    /^handler.ts:2 .*domain stock/,
  ],
  [
    {},
    { ...STOCK, 'orders/mine/run.py': 'from stock.count.run import execute' },
    /^run.py:1 .*domain stock/,
  ],
  [{}, { 'orders/mine/handler.ts': `const token = '${TOKEN}';` }, /^handler.ts:1 .*a GitHub token/],
  [{}, { 'orders/mine/run.py': 'API_KEY = "9f8e7d6c5b4a39281706"' }, /^run.py:1 .*a credential/],
])('advises on %j with %j', async (keys, files, advice) => {
  const given = await adviceOn(keys, files);
  expect(given).toEqual([expect.stringMatching(advice)]);
  expect(given.join()).not.toContain(TOKEN);
});

it.each<[Keys, Files]>([
  [{}, {}],
  [{ permissions: undefined }, {}],
  [{ description: '查询已支付订单的物流状态' }, {}],
  [{ description: 'Find and list the orders of one customer.' }, {}],
  [
    {
      http: '{ url: "${URL}/a", headers: { Authorization: "Bearer ${secrets.TOKEN_2}" } }',
      effect: 'write',
    },
    {},
  ],
  [
    { dependencies: '[count]' },
    { ...STOCK, 'orders/mine/run.py': 'import stock\ntoken = ctx.secrets.SHOP_TOKEN_V2' },
  ],
  [{}, { 'orders/mine/notes.md': 'Set api_key: YOUR_API_KEY_1234567890' }],
])('has no advice on %j with %j', async (keys, files) => {
  expect(await adviceOn(keys, files)).toEqual([]);
});

const HOLD = { 'orders/hold/SKILL.md': skillMd({ effect: 'write' }), 'orders/hold/run.py': '' };

it.each([
  ['[{ skill: hold }, { skill: count }]', [/step hold .* if the step count fails/]],
  ['[{ parallel: [{ skill: count }, { skill: hold }] }]', [/step hold .* the step count/]],
  ['[{ skill: hold }, { approve: { by: user, summary: Go } }]', [/the step approve fails/]],
  ['[{ skill: hold, for_each: input.skus }]', [/if a later item fails/]],
  ['[{ skill: hold, undo: { skill: release } }]', [/depends on release, which is missing/]],
  ['[{ skill: count }, { skill: hold }, { sleep: 1m }]', []],
  ['[{ skill: hold }, { skill: count, optional: true }]', []],
  ['[{ skill: hold, undo: { skill: hold } }, { skill: count }]', []],
])('advises an undo only where a write could be left behind: %s', async (steps, advice) => {
  const keys = { effect: 'write', mode: 'job', steps, result: 'done' };
  expect(await adviceOn(keys, { ...STOCK, ...HOLD })).toEqual(
    advice.map((each) => expect.stringMatching(each)),
  );
});

it('asks of a plain Agent Skills folder nothing that belongs to a contract', async () => {
  const folder = await temporaryFolder({
    'SKILL.md': '---\nname: a\n---\nHow to greet a customer.',
  });
  folders.push(folder);
  const all = await loadSkills(folder);
  expect(all[0]!.skill).toBeDefined();
  expect(await adviseOn(all[0]!, all)).toEqual([]);
});
