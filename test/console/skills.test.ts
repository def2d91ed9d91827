import { exec } from 'node:child_process';
import { promisify } from 'node:util';
import { describe, expect, it } from 'vitest';
import type { Page } from 'playwright-core';
import { recordsOf } from '../support/skill.js';
import { inspect } from './browser.js';
import { ORDER, press, rowOf, sees, soon, useShop } from './shop.js';

const shop = useShop();

const namesOn = (page: Page) => page.locator('td.name a').allInnerTexts();
const shows = (page: Page, names: string[]) =>
  soon(async () => expect(await namesOn(page)).toEqual(names));

describe('the fleet', () => {
  it('puts the worst first, and says each health in words', async () => {
    const page = await shop.open('/');
    expect(await rowOf(page, 'quote_freight')).toMatch(/Failing 3 0% – 1\.0\.0 shipping-team/);
    expect(await rowOf(page, 'quote_express')).toMatch(/Degraded 20 100%/);
    expect(await rowOf(page, 'quote_shipping')).toMatch(/Healthy 60 100% \d+ ms/);
    expect(await rowOf(page, 'refund_order')).toContain('Disabled');
    expect((await namesOn(page)).slice(0, 2)).toEqual(['quote_freight', 'quote_express']);
    await inspect(page, 'fleet');
  });

  it('keeps its search, filters and order in the address', async () => {
    const page = await shop.open('/skills');
    await page.getByRole('searchbox').pressSequentially('QUOTE shipping-team');
    await shows(page, ['quote_freight', 'quote_express', 'quote_shipping']);
    await press(page, 'Calls');
    await page.reload();
    await shows(page, ['quote_shipping', 'quote_express', 'quote_freight']);
    await press(page, 'Degraded 1');
    await shows(page, ['quote_express']);
    await page.getByLabel('Domain').selectOption('support');
    await press(page, 'Clear the filters');
    await sees(page, 'create_ticket');
    expect(await page.getByRole('searchbox').inputValue()).toBe('');
  });

  it('is worked by keyboard, and remembers its language and theme', async () => {
    const page = await shop.open('/skills?q=quote_shipping');
    await sees(page, 'quote_shipping');
    await page.keyboard.press('Tab');
    await page.keyboard.press('Enter');
    await soon(async () => {
      await page.keyboard.press('Tab');
      expect(await page.locator(':focus').innerText()).toBe('quote_shipping');
    });
    await page.keyboard.press('Enter');
    await sees(page, 'Top callers');

    await press(page, 'Theme: as the system');
    await press(page, '中文');
    await page.reload();
    await sees(page, '主要调用方');
    expect(await page.locator('html[lang=zh-CN][data-theme=dark]').count()).toBe(1);
    await inspect(page, 'skill-chinese');
  });

  it('shows each role only its own part', async () => {
    const publisher = await shop.open('/skills', {
      key: await shop.mesh.keyFor({ roles: ['publisher'], domains: ['support'] }),
    });
    await sees(publisher, 'create_ticket');
    expect(await namesOn(publisher)).not.toContain('quote_shipping');

    const agent = await shop.open('/skills/quote_shipping', { key: shop.mesh.agentKey });
    await sees(agent, 'With its box.');
    expect(
      await agent.getByRole('navigation', { name: 'Sections' }).getByRole('link').allInnerTexts(),
    ).toEqual(['Contract', 'Try it']);
    expect(await agent.getByRole('main').innerText()).not.toMatch(/Disable|127\.0\.0\.1/);
    await agent.goto('/console/calls');
    await sees(agent, 'Your role does not include this page');
  });

  it('keeps the last figures in view when the gateway stops answering', async () => {
    const page = await shop.open('/skills');
    await sees(page, 'quote_freight');
    await page.context().setOffline(true);
    await sees(page, 'What is shown may be out of date.');
    expect(await namesOn(page)).toContain('quote_freight');
  });
});

describe('a skill', () => {
  it('has charts, top errors and callers, which lead to the calls', async () => {
    const page = await shop.open('/skills/get_order_status?period=15m');
    await page.locator('.recharts-bar-rectangle path').first().waitFor();
    await page.getByRole('link', { name: 'shop-assistant 40' }).waitFor();
    await inspect(page, 'skill');
    await page.getByRole('link', { name: 'INVALID_INPUT 6' }).click();
    await soon(async () => expect(await page.locator('.calls tbody tr').count()).toBe(6));
  });

  it('has a map that can be walked in both directions', async () => {
    const page = await shop.open('/skills/weekly_report');
    const uses = page.getByRole('list', { name: 'Uses' });
    await uses.getByText('No calls').first().waitFor();
    expect(await uses.locator('strong').allInnerTexts()).toEqual([
      'get_weekly_sales',
      'summarise_sales',
      'save_report',
      'notify_team',
    ]);
    await inspect(page, 'map');
    await uses.getByRole('link', { name: 'save_report' }).click();
    await page.getByRole('list', { name: 'Used by' }).getByText('weekly_report').waitFor();
  });

  it("lists a workflow's steps, with what undoes each", async () => {
    const page = await shop.open('/skills/book_trip/contract');
    expect(await rowOf(page, 'manager')).toMatch(/Wait up to 2 days for an operator.* Only if/);
    expect(await rowOf(page, 'seats')).toMatch(
      /book_flight For each of input.travellers cancel_booking/,
    );
    await inspect(page, 'steps');
  });

  it('maps what it reaches through other skills', async () => {
    await shop.mesh.publish(
      shop.carrier('quote_basket', '/good', { dependencies: ['check_stock'] }),
    );
    const page = await shop.open('/skills/quote_basket');
    const beyond = page.getByRole('list', { name: 'Uses' }).getByRole('list');
    await beyond.getByRole('link', { name: 'get_last_stocktake as a fallback' }).click();
    const before = page.getByRole('list', { name: 'Used by' }).getByRole('list');
    await before.getByRole('link', { name: 'quote_basket as a dependency' }).waitFor();
    await inspect(page, 'deep-map');
  });

  it('shows its contract as tables', async () => {
    const page = await shop.open('/skills/get_order_status/contract');
    expect(await rowOf(page, 'order_id')).toMatch(/order_id required string/);
    await page.getByRole('table', { name: 'Declared errors' }).waitFor();
    await inspect(page, 'contract');
  });

  it("keeps an author's markup as text", async () => {
    const markup = '<img src=x onerror=alert(1)>';
    const files = Object.entries(shop.carrier('marked_up', '/good', { description: markup }));
    const body = `\n${markup}\n\n![chart](/chart.png) [here](javascript:alert(1)) **bold**\n`;
    await shop.mesh.publish(
      Object.fromEntries(files.map(([path, text]) => [path, `${String(text)}${body}`])),
    );
    const page = await shop.open('/skills/marked_up/contract');
    expect(await page.locator('.prose strong').innerText()).toBe('bold');
    expect(await page.locator('.prose').innerText()).toContain(markup);
    expect(await page.locator('main img, .prose a').count()).toBe(0);
  });

  it('marks the changes between two versions that break callers', async () => {
    const input_schema = { country: 'enum[DE, FR, NL, CH]', kilograms: 'number' };
    await shop.mesh.publish(
      shop.carrier('quote_shipping', '/good', { version: '2.0.0', input_schema }),
    );
    const page = await shop.open('/skills/quote_shipping/versions');
    const changes = page.getByRole('list', { name: 'Changes' }).getByRole('listitem');
    expect(await changes.filter({ hasText: 'kilograms' }).first().innerText()).toContain(
      'Breaking',
    );
    expect(
      await changes.filter({ hasText: 'CH' }).filter({ hasText: 'country' }).innerText(),
    ).toContain('Compatible');
    await sees(page, '+ version: 2.0.0');
    await inspect(page, 'versions');
  });

  it('says so when there is no such skill', async () => {
    await sees(await shop.open('/skills/quote_shiping'), /Did you mean quote_shipping/);
  });
});

describe('trying a skill', () => {
  it("puts the mesh's complaint at its field, and then gives the answer", async () => {
    const page = await shop.open('/skills/quote_shipping/try');
    await page.getByLabel('country').selectOption('FR');
    await page.getByLabel('grams').fill('0');
    await press(page, 'Run');
    await page.locator('input[aria-invalid=true]').waitFor();
    await page.getByLabel('grams').fill('250');
    await press(page, 'Run');
    await sees(page, '"price_cents": 590');
    await inspect(page, 'try');
    await press(page, 'JSON');
    expect(JSON.parse(await page.getByRole('textbox', { name: 'JSON' }).inputValue())).toEqual({
      country: 'FR',
      grams: 250,
    });
  });

  it('copies a curl command that makes the same call, whatever the input holds', async () => {
    const query = `it's "$HOME" \`id\` 茶`;
    const page = await shop.open('/skills/search_products/try', {
      permissions: ['clipboard-read', 'clipboard-write'],
    });
    await page.getByLabel('query').fill(query);
    await press(page, 'Copy');
    await sees(page, 'Copied');
    const command = await page.evaluate<string>('navigator.clipboard.readText()');
    const env = { PATH: process.env.PATH, SKILLBUS_KEY: shop.mesh.agentKey };
    await promisify(exec)(command, { env });
    const [record] = await recordsOf(shop.mesh, { skill: 'search_products' });
    expect(record).toMatchObject({ outcome: 'ok', input: { query } });

    await press(page, 'nats');
    await sees(page, 'skills.invoke.search_products');
    await press(page, 'TypeScript');
    await sees(page, 'skillbus.invoke("search_products"');
  });

  it('does not do a write twice when its answer is lost', async () => {
    await shop.mesh.publish(
      shop.carrier('buy_label', '/good', {
        effect: 'write',
        approval: 'none',
        input_schema: { order_id: 'string' },
      }),
    );
    const page = await shop.open('/skills/buy_label/try');
    await page.route('**/v1/invoke/buy_label', (route) => route.fetch().then(() => route.abort()));
    await page.getByLabel('order_id').fill(ORDER.order_id);
    await press(page, 'Run the write');
    await sees(page, 'It may have taken effect.');
    await page.unrouteAll();
    await press(page, 'Run the write');
    await sees(page, '"price_cents": 590');
    const replies = await recordsOf(shop.mesh, { skill: 'buy_label', kinds: ['reply'] });
    expect(replies.filter(({ repeat_of }) => !repeat_of)).toHaveLength(1);
  });

  it('runs a write only once it is confirmed', async () => {
    const keys = { effect: 'write', approval: 'user', input_schema: { order_id: 'string' } };
    await shop.mesh.publish(shop.carrier('book_pickup', '/good', keys));
    const page = await shop.open('/skills/book_pickup/try');
    await page.getByLabel('order_id').fill(ORDER.order_id);
    await page.getByLabel('On behalf of').fill('Müller 张伟');
    await press(page, 'Run the write');
    await sees(page, 'What would run');
    const done = () => recordsOf(shop.mesh, { skill: 'book_pickup', outcome: 'ok' });
    expect(await done()).toEqual([]);

    await page.getByLabel('order_id').fill('another');
    await sees(page, 'The call has changed');
    expect(await page.getByRole('button', { name: 'Confirm and run' }).count()).toBe(0);
    await page.getByLabel('order_id').fill(ORDER.order_id);

    await press(page, 'Confirm and run');
    await sees(page, '"price_cents": 590');
    expect(await done()).toMatchObject([{ user: 'Müller 张伟', input: ORDER }]);
  });
});
