import { afterAll, beforeEach, expect, it } from 'vitest';
import type { Page } from 'playwright-core';
import { eventually, type MockUpstream, startUpstream } from '../support/index.js';
import { skill } from '../support/skill.js';
import { inspect, PHONE, useConsole } from './browser.js';
import { confirm, enter, hasFocus, press, rowOf, sees, soon, tabTo } from './shop.js';

const REPORT = `async (input, ctx) => {
  ctx.progress(0.4, 'Adding up the weeks');
  await fetch(input.url, { method: 'POST', body: '{"what":"weeks"}', signal: ctx.signal });
  return { total: 7 };
}`;

let upstream: MockUpstream;
/** By what is asked for, such as `book car`. */
let trouble: Record<string, number | 'hang up' | Promise<unknown>>;
let ledger: string[];

function booking(id: string) {
  const undo = { skill: 'unbook', input: { what: '{{ output.what }}' } };
  return { id, skill: 'book', input: { what: id }, undo };
}

const app = useConsole(async () => {
  upstream = await startUpstream(async ({ url, body }, response) => {
    const { what } = JSON.parse(body) as { what: string };
    const request = `${url.slice(1)} ${what}`;
    const fault = await trouble[request];
    if (typeof fault === 'number') return response.writeHead(fault).end();
    ledger.push(request);
    return fault === 'hang up' ? response.destroy() : { what };
  });
  const write = (name: string, keys = {}) =>
    skill(name, {
      effect: 'write',
      errors: { FULL: { message: 'Nothing is left.' } },
      http: { method: 'POST', url: `${upstream.url}/${name}`, errors: { 409: 'FULL' } },
      ...keys,
    });
  const workflow = (name: string, steps: unknown[]) =>
    skill(name, { effect: 'write', mode: 'job', steps });
  const boss = {
    id: 'manager',
    approve: { by: 'operator', summary: 'A trip to {{ input.city }}' },
  };
  const report = {
    mode: 'job',
    effect: 'write',
    approval: 'none',
    input_schema: { url: 'string' },
  };
  return {
    skills: {
      ...write('book'),
      ...write('unbook'),
      ...write('refund', {
        input_schema: { what: 'string', amount: 'integer' },
        approval: ['user', { by: 'operator', if: 'input.amount > `500`' }],
      }),
      ...workflow('book_trip', [booking('flight'), booking('hotel'), booking('car')]),
      ...workflow('approved_trip', [booking('flight'), boss, booking('hotel')]),
      ...workflow('reminder', [booking('flight'), { sleep: '20m' }, booking('hotel')]),
      ...skill('report', report, REPORT),
    },
  };
});

afterAll(() => upstream.close());

beforeEach(() => {
  [trouble, ledger] = [{}, []];
});

const start = async (name: string, input = {}) =>
  (await app.mesh.agent.start(name, input, { user: 'customer-1' })).id;

async function timelineOf(page: Page): Promise<string[]> {
  const headings = await page.locator('.job-timeline li > div > .row').allInnerTexts();
  return headings.map((heading) => heading.replace(/\s+/g, ' '));
}

it('lists jobs as they come, and cancels one by keyboard alone', async () => {
  const page = await app.open('/jobs');
  await sees(page, 'No jobs yet');
  await app.mesh.agent.invoke('book_trip');
  await start('reminder');
  await soon(async () => expect(await rowOf(page, 'reminder')).toMatch(/Waiting.*customer-1/));
  expect(await rowOf(page, 'book_trip')).toContain('Succeeded');
  await inspect(page, 'jobs');

  await page.getByLabel('State').selectOption('Not finished');
  await page.getByRole('link', { name: 'book_trip' }).waitFor({ state: 'detached' });
  await tabTo(page, page.getByRole('link', { name: 'reminder' }));
  await page.keyboard.press('Enter');
  await sees(page, 'It is pausing');
  await enter(page, 'Cancel the job');
  await enter(page, 'Stop it');
  await sees(page, 'CALL_CANCELLED');
  await hasFocus(page.locator('.card', { hasText: 'Timeline' }));
  expect(ledger.slice(-2)).toEqual(['book flight', 'unbook flight']);

  await page.locator('a.back').click();
  await sees(page, 'No job matches');
});

it('shows what was undone and what was not, and leads to the receipt', async () => {
  trouble = { 'book car': 409, 'unbook flight': 409 };
  const id = await start('book_trip');
  const page = await app.open(`/jobs/${id}`);
  await page.getByRole('link', { name: 'Open its receipt' }).waitFor();
  await sees(page, 'An undo has failed: flight.undo');
  expect(await timelineOf(page)).toEqual([
    'Accepted',
    'flight Succeeded',
    'hotel Succeeded',
    'car Failed',
    'hotel.undo Undo Succeeded',
    'flight.undo Undo Failed',
    'Failed SKILL_FAILED',
  ]);
  await inspect(page, 'job-undone');
  await page.getByRole('link', { name: 'Open its receipt' }).click();
  await page.locator('.timeline').getByText('hotel.undo').first().waitFor();

  const chinese = await app.open(`/jobs/${id}`, { locale: 'zh-CN' });
  await sees(chinese, '撤销失败');
  await inspect(chinese, 'job-undone-zh');
});

it('brings an unknown step to the inbox, where an operator settles it on a phone', async () => {
  trouble = { 'book hotel': 'hang up', 'book car': 409 };
  const id = await start('book_trip');
  // The mesh first waits for a late result.
  const isUnsettled = async () =>
    (await app.mesh.agent.request('jobs.get', { id })).waiting?.for === 'settlement';
  await eventually(isUnsettled, { timeoutMs: 60_000 });
  const admin = await app.open(`/jobs/${id}`);
  await admin.getByRole('link', { name: 'See what was sent' }).click();
  await sees(admin, '"what": "hotel"');

  const key = await app.mesh.keyFor({ name: 'on-call', roles: ['approver'] });
  const page = await app.open('/', { key, viewport: PHONE });
  await sees(page, 'Jobs with a step whose outcome is unknown');
  await inspect(page, 'inbox-jobs');
  await page.getByRole('link', { name: 'Step hotel' }).click();
  await sees(page, 'Needs settling');
  await inspect(page, 'job-unknown');

  await enter(page, 'Settle');
  await page.getByLabel('What became of it').selectOption('It took effect');
  await page.getByLabel('Its output').fill('{"what": ');
  await sees(page, 'not valid JSON');
  await page.getByLabel('Its output').fill('{"what": "room 12"}');
  await inspect(page, 'job-settle');
  await confirm(page, 'Settle');
  await sees(page, 'Settled by on-call');
  await sees(page, 'SKILL_FAILED');
  expect(ledger).toEqual(['book flight', 'book hotel', 'unbook room 12', 'unbook flight']);
}, 150_000);

it('leads from a job to its approval and back', async () => {
  const page = await app.open(`/jobs/${await start('approved_trip', { city: 'Oslo' })}`);
  await page.getByRole('link', { name: 'Open the approval' }).click();
  await sees(page, 'A trip to Oslo');
  await inspect(page, 'job-approval');
  await press(page, 'Approve');
  await sees(page, 'its job has gone on');
  await page.getByRole('link', { name: 'Step manager' }).click();
  await soon(async () => expect((await timelineOf(page)).at(-1)).toBe('Succeeded'));
});

it('follows a job that was tried, and starts another at the next run', async () => {
  let release!: () => void;
  trouble['add weeks'] = new Promise<void>((resolve) => (release = resolve));
  const page = await app.open('/skills/report/try');
  await page.getByLabel(/^url/).fill(`${upstream.url}/add`);
  await press(page, 'Run the write');
  await sees(page, 'Adding up the weeks');
  await sees(page, '40%');
  await inspect(page, 'try-job');
  release();
  await sees(page, '"total": 7');

  await page.getByRole('button', { name: 'Run the write', disabled: false }).click();
  await expect.poll(() => ledger, { timeout: 30_000 }).toEqual(['add weeks', 'add weeks']);
});

it('takes a tried refund through the user and then the operator', async () => {
  const page = await app.open('/skills/refund/try', { key: await app.mesh.keyFor() });
  await page.getByLabel(/^what/).fill('mug');
  await page.getByLabel(/^amount/).fill('900');
  await press(page, 'Run the write');
  await press(page, 'Confirm and run');
  await sees(page, 'An operator must approve');

  const operator = await app.open('/approvals');
  await operator.getByRole('link', { name: 'amount: 900' }).click();
  await sees(operator, 'Agreed before');
  await press(operator, 'Approve');
  await press(page, 'Run it now');
  await sees(page, '"what": "mug"');
  expect(ledger).toEqual(['refund mug']);
});
