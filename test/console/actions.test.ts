import { afterAll, describe, expect, it } from 'vitest';
import type { Page } from 'playwright-core';
import { eventually, type MockUpstream, startUpstream } from '../support/index.js';
import { codeOf, repeat, skill } from '../support/skill.js';
import { inspect, useConsole } from './browser.js';
import { clickTwice, confirm, press, rowOf, sees, soon } from './shop.js';

let upstream: MockUpstream;

const app = useConsole(async () => {
  upstream = await startUpstream(() => ({ in_stock: 12 }));
  const http = { method: 'GET', url: upstream.url };
  return {
    skills: { ...skill('count_orders', { domain: 'orders', http }), ...skill('ping', { http }) },
  };
});

afterAll(() => upstream.close());

function publish(name: string, version: string, keys: Record<string, unknown> = {}) {
  const http = { method: 'GET', url: `${upstream.url}/from/${version}` };
  return app.mesh.publish(skill(name, { domain: 'orders', version, http, ...keys }));
}

const writeTo = (name: string) => ({
  effect: 'write',
  approval: 'none',
  http: { method: 'POST', url: `${upstream.url}/${name}` },
});
const writesOf = (name: string) => upstream.requests.filter(({ url }) => url === `/${name}`);
const sourceOn = (page: Page) => page.getByRole('textbox', { name: 'SKILL.md' });
const holds = (page: Page, text: string) =>
  soon(async () => expect(await sourceOn(page).inputValue()).toContain(text));

async function keysNamed(name: string) {
  const { keys } = await app.mesh.admin.request('keys.list', {});
  return keys.filter(({ caller, revoked_at }) => caller.name === name && !revoked_at);
}

describe('a double click', () => {
  it('sends one test write, as a held Enter does, and its result goes once the input changes', async () => {
    await publish('pack', '1.0.0', { ...writeTo('pack'), input_schema: { box: 'string' } });
    const page = await app.open('/editor/pack');
    await page.getByLabel('box').fill('small');
    await clickTwice(page, page.getByRole('button', { name: 'Send a real write' }));
    await sees(page, 'within its contract');
    expect(writesOf('pack')).toHaveLength(1);

    await page.getByLabel('box').fill('large');
    await sees(page, 'you have changed the skill or the input since');
    expect(await page.getByText('within its contract').count()).toBe(0);

    const send = page.getByRole('button', { name: 'Send a real write' });
    await send.focus();
    await page.keyboard.down('Enter');
    await sees(page, 'within its contract');
    await page.keyboard.down('Enter');
    await send.click({ trial: true });
    expect(writesOf('pack')).toHaveLength(2);
  });

  it('promotes once', async () => {
    await publish('weigh', '1.0.0');
    await publish('weigh', '1.0.1');
    await app.mesh.admin.request('rollout.start', { name: 'weigh', version: '1.0.1', weight: 10 });
    const page = await app.open('/skills/weigh/release');
    let sent = 0;
    page.on('request', (request) => (sent += Number(request.url().endsWith('/promote'))));
    await press(page, 'Promote');
    await clickTwice(page, page.getByRole('dialog').getByRole('button', { name: 'Promote' }));
    await page.getByRole('dialog').waitFor({ state: 'detached' });
    expect(sent).toBe(1);
    expect((await app.mesh.agent.invoke('weigh', {})).meta.version).toBe('1.0.1');
  });
});

it('keeps an action pending on a slow link until the page shows what it did', async () => {
  await publish('sort', '1.0.0');
  const page = await app.open('/skills/sort/contract');
  await press(page, 'Disable');
  const link = await page.context().newCDPSession(page);
  await link.send('Network.emulateNetworkConditions', {
    offline: false,
    latency: 800,
    downloadThroughput: -1,
    uploadThroughput: -1,
  });
  await confirm(page, 'Disable');
  expect(await page.getByRole('main').innerText()).toContain('This skill is disabled');
});

it('tells of an action that failed after its page was left', async () => {
  const page = await app.open('/skills');
  await page.getByRole('link', { name: 'count_orders' }).click();
  let fail = () => Promise.resolve();
  await page.route('**/v1/disable', (route) => void (fail = () => route.abort()), { times: 1 });
  await press(page, 'Disable');
  await Promise.all([
    page.waitForRequest('**/v1/disable'),
    page.getByRole('dialog').getByRole('button', { name: 'Disable' }).click(),
  ]);
  await page.goBack();
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  await page.context().setOffline(true);
  await fail();
  await sees(page, 'What you started on the previous page ended with an error');
});

describe('the editor', () => {
  it('starts from the latest version that was not rolled back, and names it', async () => {
    const release = { name: 'track', version: '1.0.1' };
    await publish('track', '1.0.0');
    const page = await app.open('/editor/track');
    const base = page.getByLabel('Starts from');
    const editAgain = async (meanwhile: () => Promise<unknown>) => {
      await page.getByRole('link', { name: 'track', exact: true }).click();
      await sourceOn(page).waitFor({ state: 'detached' });
      await meanwhile();
      await page.getByRole('link', { name: 'Edit' }).click();
      return sourceOn(page).inputValue();
    };
    await holds(page, '/from/1.0.0');

    expect(await editAgain(() => publish('track', '1.0.1'))).toContain('/from/1.0.1');
    await sees(page, 'This is the text of 1.0.1, which is not live yet');
    await app.mesh.admin.request('rollout.start', { ...release, weight: 10 });
    await app.mesh.admin.request('rollout.promote', release);
    await base.selectOption('1.0.0');
    await sees(page, 'leaves out whatever only 1.0.1 has');
    await holds(page, '/from/1.0.0');
    await inspect(page, 'editor-base');

    const text = await editAgain(() => app.mesh.admin.request('rollout.rollback', release));
    expect(text).toMatch(/version: 1\.0\.2.*\/from\/1\.0\.0/s);
    expect(await base.inputValue()).toBe('1.0.0');
  });

  it('keeps a draft with the version that it started from, until it is discarded', async () => {
    await publish('label', '1.0.0');
    const page = await app.open('/editor/label');
    await sourceOn(page).fill(`${await sourceOn(page).inputValue()}Typed here.`);
    await publish('label', '1.0.1');
    await sees(page, 'the latest is 1.0.1');
    await holds(page, 'Typed here.');

    await page.getByLabel('Starts from').selectOption('1.0.1');
    await holds(page, '/from/1.0.1');
    await page.getByLabel('Starts from').selectOption('1.0.0');
    await holds(page, 'Typed here.');
    await press(page, 'Discard');
    expect(await sourceOn(page).inputValue()).not.toContain('Typed here.');
  });

  it('opens on a free name, warns of a host that is not allowed, and outlasts a network cut', async () => {
    await publish('get_stock', '1.0.0');
    const page = await app.open('/editor');
    await holds(page, 'name: get_stock_');
    await sees(page, /It cannot run yet.*SKILLBUS_ALLOWED_HOSTS/);
    await sees(page, 'and they will fail');
    expect(await page.getByRole('alert').count()).toBe(0);
    await inspect(page, 'editor-cannot-run');

    const starter = await sourceOn(page).inputValue();
    await page.context().setOffline(true);
    await sourceOn(page).fill(starter.replace('https://api.example.com', upstream.url));
    await sees(page, 'The gateway did not answer');
    await page.context().setOffline(false);
    await sees(page, 'It takes calls as soon as it is published');

    await page.getByRole('link', { name: 'Keys' }).click();
    await confirm(page, 'Discard');
    await page.getByRole('heading', { name: 'Keys' }).waitFor();
    await page.getByRole('link', { name: 'Register' }).click();
    await holds(page, 'https://api.example.com');
  });
});

describe('a key', () => {
  async function create(page: Page, name: string) {
    await press(page, 'Create a key');
    await page.getByRole('dialog').getByLabel('Name').fill(name);
    return page.getByRole('dialog').getByRole('button', { name: 'Create' });
  }

  it('is made once, in a domain that is offered, and its long name leaves Revoke in view', async () => {
    const name = 'k'.repeat(63);
    const page = await app.open('/keys');
    const button = await create(page, name);
    await page.getByLabel('approver').check();
    await page.getByLabel('Domains').fill('Orders');
    await sees(page, 'No live skill is in Orders');
    await inspect(page, 'key-domains');
    await press(page, 'Add orders');
    await clickTwice(page, button);
    await sees(page, 'Copy it now');
    expect(await keysNamed(name)).toMatchObject([{ domains: ['orders'] }]);

    await press(page, 'Close');
    for (const width of [1160, 1000, 390]) {
      await page.setViewportSize({ width, height: 800 });
      const box = await page.getByRole('button', { name: `Revoke ${name}` }).boundingBox();
      expect(box!.x + box!.width).toBeLessThan(width);
    }
  });

  it('is shown even if the person tries to leave while it is made', async () => {
    const page = await app.open('/skills');
    await page.getByRole('link', { name: 'Keys' }).click();
    let proceed: (() => Promise<void>) | undefined;
    await page.route('**/v1/keys/create', (route) => void (proceed = () => route.continue()));
    await (await create(page, 'slow')).click();
    await eventually(() => proceed !== undefined);
    expect(await page.getByRole('button', { name: 'Cancel' }).isDisabled()).toBe(true);
    await page.keyboard.press('Escape');
    await page.keyboard.press('Escape');
    await page.evaluate('history.back()');
    await proceed!();
    await sees(page, /^sb_/);
  });

  it('is offered for revoking if its secret was lost on the way', async () => {
    const page = await app.open('/keys');
    await page.route('**/v1/keys/create', (route) => route.fetch().then(() => route.abort()));
    await (await create(page, 'lost')).click();
    await sees(page, 'the reply with its secret was lost');
    expect(await keysNamed('lost')).toHaveLength(1);
    await confirm(page, 'Revoke');
    expect(await keysNamed('lost')).toEqual([]);
  });

  it('is marked once it is rotated, and revoked along with its successor', async () => {
    const old = await app.mesh.clientFor({ name: 'courier' });
    const { id } = await old.request('whoami', {});
    const page = await app.open('/keys');
    await press(page, 'Rotate courier');
    await press(page, 'Rotate');
    await sees(page, /^sb_/);
    await press(page, 'Close');
    await soon(async () => expect(await rowOf(page, id)).toContain('Replaced'));
    await inspect(page, 'keys-rotated');

    await page.getByRole('button', { name: 'Revoke courier' }).first().click();
    expect(await page.getByLabel(id).isChecked()).toBe(true);
    await confirm(page, 'Revoke');
    expect(await keysNamed('courier')).toEqual([]);
    await eventually(async () => codeOf(await old.send('whoami', {})) === 'UNAUTHENTICATED');
  });

  it('is not revoked without a warning while it is the only admin key', async () => {
    const page = await app.open('/keys');
    await press(page, 'Revoke admin');
    const warning = page.getByText('This is the last admin key');
    await warning.waitFor();
    await app.mesh.keyFor({ name: 'deputy', roles: ['admin'] });
    await warning.waitFor({ state: 'detached' });
  });

  it('is found by the filter, or among the older ones, once a hundred are newer', async () => {
    await app.mesh.keyFor({ name: 'veteran' });
    await repeat(100, 8, () => app.mesh.keyFor());
    const page = await app.open('/keys');
    const older = page.getByRole('button', { name: 'Show older keys' });
    await older.waitFor();
    expect(await page.locator('tbody tr').count()).toBe(100);

    await page.getByRole('searchbox').fill('veteran');
    await sees(page, 'veteran');
    await page.getByRole('searchbox').clear();
    await older.click();
    await sees(page, 'veteran');
  });
});

describe('tabs', () => {
  it('say when another has signed in over their session, and sign out together', async () => {
    const first = await app.open('/keys');
    const second = await first.context().newPage();
    await second.goto('/console/search');
    await press(second, 'Sign out');
    await sees(first, 'Your session has ended');
    await first.getByLabel('Your key').fill(app.mesh.adminKey);
    await press(first, 'Sign in');
    await second.getByRole('searchbox').waitFor();

    const replaceSession = async (name: string) =>
      first.request.post('/auth/key', {
        data: { key: await app.mesh.keyFor({ name }) },
        headers: { Origin: app.mesh.httpUrl },
      });
    await replaceSession('colleague');
    await sees(first, 'Another tab signed in as colleague');

    await replaceSession('visitor');
    await press(first, 'Sign out');
    for (const tab of [first, second]) await tab.getByLabel('Your key').waitFor();
    expect((await first.request.get('/auth/session')).status()).toBe(401);
  });
});
