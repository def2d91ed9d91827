import { exec } from 'node:child_process';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import type { Page } from 'playwright-core';
import { type MockUpstream, startUpstream } from '../support/index.js';
import { recordsOf, skill } from '../support/skill.js';
import { inspect, PHONE, useConsole } from './browser.js';
import { clickTwice, enter, hasFocus, press, sees, soon } from './shop.js';

const LONG_ID = '1861234567890123457';
const DONE = '"done": true';

const ORDER_SCHEMA = {
  type: 'object',
  required: ['account', 'lines'],
  properties: {
    account: { type: ['integer', 'string'], format: 'bigint', pattern: '^[1-9][0-9]*$' },
    lines: {
      type: 'array',
      items: {
        type: 'object',
        required: ['sku', 'quantity'],
        properties: { sku: { type: 'string' }, quantity: { type: 'integer', minimum: 1 } },
      },
    },
    extras: { type: 'array', items: { enum: ['wrap', 'insure'] } },
    address: { type: 'object', properties: { city: { type: 'string' } } },
    payment: {
      oneOf: [
        ['card', 'number'],
        ['voucher', 'code'],
      ].map(([kind, field = '']) => ({
        type: 'object',
        required: ['kind', field],
        properties: { kind: { const: kind }, [field]: { type: 'string' } },
      })),
    },
  },
};

let upstream: MockUpstream;
const under = useConsole({ domains: ['default'] });

function api(name: string, keys: Record<string, unknown> = {}) {
  const http = { method: 'POST', url: `${upstream.url}/${name}` };
  return skill(name, { http, input_schema: { note: 'string' }, retries: 0, ...keys });
}

const write = (name: string, keys = {}) =>
  api(name, { effect: 'write', approval: 'none', ...keys });
const sentTo = (name: string) => upstream.requests.filter(({ url }) => url === `/${name}`);
const field = (page: Page, name: string) => page.getByLabel(new RegExp(`^${name}`));

async function tryWith(name: string, note: string, visit = {}): Promise<Page> {
  const page = await under.open(`/skills/${name}/try`, visit);
  await field(page, 'note').fill(note);
  return page;
}

beforeAll(async () => {
  upstream = await startUpstream(({ url }, response) =>
    url.startsWith('/lossy') ? response.destroy() : { done: true },
  );
  const country = (...values: string[]) => ({ country: { enum: values } });
  await under.mesh.publish({
    ...api('price_order', { input_schema: ORDER_SCHEMA }),
    ...api('quote', { input_schema: country('DE', 'FR') }),
    ...api('quote', { input_schema: country('DE', 'FR', 'CH'), version: '1.1.0' }),
    ...api('verify', { input_schema: { note: { type: 'string', sensitive: true } } }),
    ...write('save'),
    ...write('lossy'),
    ...write('lossy_secret', { input_schema: { note: { type: 'string', sensitive: true } } }),
    ...write('asks_first', { approval: 'user' }),
    ...write('confirmed', { approval: 'user' }),
    ...write('approved', { approval: 'operator' }),
  });
});

afterAll(() => upstream.close());

describe('the form', () => {
  it("uploads a file for the end user, and downloads the answer's", async () => {
    await under.mesh.publish(
      api('convert', {
        input_schema: { scan: 'attachment' },
        output_schema: 'attachment',
        http: {
          method: 'POST',
          url: `${upstream.url}/done.json`,
          send: 'raw',
          body: '{scan}',
          receive: 'attachment',
        },
      }),
    );
    const page = await under.open('/skills/convert/try', { viewport: PHONE });
    await field(page, 'On behalf of').fill('安');
    const file = { name: 'a.txt', mimeType: 'text/plain', buffer: Buffer.from('text') };
    await page.locator('input[type=file]').setInputFiles(file);
    await sees(page, 'a.txt is uploaded.');
    await press(page, 'Run');
    const saving = page.waitForEvent('download');
    await press(page, 'Download done.json');

    expect(await text(await (await saving).createReadStream())).toBe('{"done":true}');
    expect(sentTo('done.json')).toMatchObject([{ body: 'text' }]);
    await inspect(page, 'try-files');
  });

  it('fills in lists, nested objects, unions and 64-bit ids, and shows a complaint at its item', async () => {
    const page = await under.open('/skills/price_order/try', { viewport: PHONE });
    await sees(page, 'Each item has sku, quantity.');
    await sees(page, 'Each item is one of wrap, insure.');
    await field(page, 'account').fill(LONG_ID);
    await page.getByRole('button', { name: 'Add to lines' }).focus();
    for (const line of ['unwanted\t1', 'mug\t2', 'cup\t0']) {
      await page.keyboard.press('Enter');
      for (const value of line.split('\t')) {
        await page.keyboard.type(value);
        await page.keyboard.press('Tab');
      }
      await page.keyboard.press('Tab');
    }
    await press(page, 'Remove lines[0]');
    await press(page, 'Add to extras');
    await field(page, 'extras\\[0\\]').selectOption('insure');
    await field(page, 'city').fill('Köln');
    await page.getByLabel('Kind of payment').selectOption('voucher');
    await field(page, 'code').fill('007');

    await press(page, 'Run');
    await sees(page, 'INVALID_INPUT');
    expect(await page.locator('[aria-invalid=true]').inputValue()).toBe('0');
    await inspect(page, 'try-form');
    await page.locator('[aria-invalid=true]').fill('3');
    expect(await page.locator('[aria-invalid=true]').count()).toBe(0);

    await press(page, 'Run');
    await sees(page, DONE);
    await soon(async () => {
      const { y, height } = (await page.getByText(DONE).boundingBox())!;
      expect([y >= 0, y + height <= PHONE.height]).toEqual([true, true]);
    });
    const [{ body } = { body: '' }] = sentTo('price_order');
    expect(body).toContain(`"account":${LONG_ID}`);
    expect(JSON.parse(body)).toMatchObject({
      lines: [
        { sku: 'mug', quantity: 2 },
        { sku: 'cup', quantity: 3 },
      ],
      extras: ['insure'],
      address: { city: 'Köln' },
      payment: { kind: 'voucher', code: '007' },
    });
  });

  it('shows a result only beside its own call, and never hides a value that it sends', async () => {
    const page = await under.open('/skills/quote/try?version=1.1.0');
    await field(page, 'country').selectOption('CH');
    await press(page, 'Run');
    await sees(page, DONE);
    await field(page, 'country').selectOption('DE');
    await sees(page, 'The call has changed');
    expect(await page.getByText(DONE).count()).toBe(0);
    await press(page, 'Undo the changes');
    await sees(page, DONE);

    await press(page, 'Show the live version');
    await sees(page, 'The form has no place for this input');
    expect(await page.getByRole('textbox', { name: 'JSON' }).inputValue()).toContain('"CH"');
    expect(await page.getByText(DONE).count()).toBe(0);
    await press(page, 'Clear');
    expect(await field(page, 'country').inputValue()).toBe('');
  });

  it('stores no sensitive value in the browser', async () => {
    const page = await tryWith('verify', 'qzx9');
    await press(page, 'Run');
    await sees(page, DONE);
    const stored = 'JSON.stringify([{ ...sessionStorage }, { ...localStorage }])';
    expect(await page.evaluate<string>(stored)).not.toContain('qzx9');
  });

  it("is the editor's test call too", async () => {
    const page = await under.open('/editor/price_order');
    await field(page, 'account').fill(LONG_ID);
    await press(page, 'Add to lines');
    await field(page, 'sku').fill('draft');
    await field(page, 'quantity').fill('0');
    await press(page, 'Send a test call');
    await field(page, 'quantity').and(page.locator('[aria-invalid=true]')).fill('1');
    await press(page, 'Send a test call');
    await sees(page, DONE);
    expect(sentTo('price_order').at(-1)?.body).toContain(`"account":${LONG_ID}`);
    await field(page, 'sku').fill('other');
    expect(await page.getByText(DONE).count()).toBe(0);
  });
});

describe('a write', () => {
  it('runs once for a double click, for the user that was named in any script', async () => {
    const page = await tryWith('save', 'once');
    const users = ['josé', '张三'];
    for (const user of users) {
      await page.getByLabel('On behalf of').fill(user);
      await clickTwice(page, page.getByRole('button', { name: 'Run the write' }));
      await sees(page, DONE);
    }
    expect(sentTo('save')).toHaveLength(2);
    const records = await recordsOf(under.mesh, { skill: 'save', kinds: ['reply'] });
    expect(records.map(({ user }) => user).reverse()).toEqual(users);
  });

  it('keeps its form and its key after an unknown outcome, across pages and a reload', async () => {
    const page = await tryWith('lossy', 'maybe');
    await press(page, 'Run the write');
    await page.getByRole('link', { name: 'Open this call' }).click();
    await page.waitForURL('**/calls/**');
    await page.goBack();
    await sees(page, 'It may have taken effect.');
    await field(page, 'note').fill('other');
    await sees(page, 'this call would be another write');
    await press(page, 'Undo the changes');

    await page.reload();
    await sees(page, 'had no clear answer. It may have taken effect. Running the same input');
    await press(page, 'JSON');
    expect(await page.getByRole('textbox', { name: 'JSON' }).inputValue()).toContain('maybe');
    await page.getByRole('textbox', { name: 'JSON' }).fill('{"note":"maybe"}');
    await press(page, 'Run the write');
    await sees(page, 'The write was not done again.');
    expect(sentTo('lossy')).toHaveLength(1);
  });

  it('with a sensitive field asks for the same input again after an unknown outcome and a reload', async () => {
    const page = await tryWith('lossy_secret', 'qzx9');
    await press(page, 'Run the write');
    await sees(page, 'It may have taken effect.');
    await page.reload();
    await sees(page, 'you must enter the same input again');
    expect(await page.getByText('Nothing has been run yet').count()).toBe(0);
    await field(page, 'note').fill('qzx9');
    await sees(page, 'it carries the same idempotency key');
  });

  it('leaves no warning if it only asked for confirmation, and keeps the focus once confirmed', async () => {
    const page = await tryWith('asks_first', 'sure');
    await press(page, 'Run the write');
    await sees(page, 'Confirm and run');
    await page.reload();
    await sees(page, 'Nothing has been run yet');
    await enter(page, 'Run the write');
    await enter(page, 'Confirm and run');
    await hasFocus(page.locator('.card', { hasText: DONE }));
  });

  it("shows an operator's grant as it arrives, and uses it", async () => {
    const page = await tryWith('approved', 'please', { key: under.mesh.agentKey });
    await press(page, 'Run the write');
    await sees(page, 'An operator must approve');
    const { approvals } = await under.mesh.admin.request('approvals.list', {});
    await under.mesh.admin.request('approvals.grant', { id: approvals[0]!.id });
    await sees(page, 'An operator has approved');
    await press(page, 'Run the write');
    await sees(page, DONE);
    expect(sentTo('approved')).toHaveLength(1);
  });

  it('is copied as a command that asks for a key, confirms it and runs it once', async () => {
    const key = await under.mesh.keyFor();
    const page = await tryWith('confirmed', "it's copied", { key });
    await sees(page, 'First set the environment variable');
    const command = await page.locator('pre', { hasText: 'curl' }).innerText();
    const run = (env: object) =>
      promisify(exec)(command, { env: { PATH: process.env.PATH, ...env } });
    expect((await run({})).stderr).toContain('SKILLBUS_KEY: Set it to your key');
    expect(JSON.parse((await run({ SKILLBUS_KEY: key })).stdout)).toMatchObject({ ok: true });
    expect(sentTo('confirmed')).toMatchObject([{ body: `{"note":"it's copied"}` }]);
  });
});

it("gives a Chinese reader the mesh's refusals and the roles in Chinese", async () => {
  const page = await under.open('/skills/price_order/try', { locale: 'zh-CN' });
  await press(page, '向 lines 添加一项');
  await field(page, 'quantity').fill('0');
  await press(page, '运行');
  await sees(page, '输入不符合技能的契约。');
  expect(await page.getByRole('alert').innerText()).not.toMatch(/must|input/);
  expect(await page.locator('.problem').allInnerTexts()).toEqual([
    '必须填写',
    '必须填写',
    '不能小于 1',
  ]);
  await sees(page, '管理员');
  await inspect(page, 'try-chinese');

  const stranger = await under.open('/', { key: null, locale: 'zh-CN' });
  await stranger.locator('input[type=password]').fill(under.mesh.agentKey.replace(/.{4}$/, '0000'));
  await stranger.keyboard.press('Enter');
  await sees(stranger, '此网格中没有这个密钥');
});
