import { cpus } from 'node:os';
import { join } from 'node:path';
import { Command } from 'commander';
import { chromium, type Page } from 'playwright-core';
import { wholeNumber } from '../../cli/src/arguments.js';
import { MINUTE } from '../../services/audit/src/statistics/slots.js';
import { removeFolder, temporaryFolder, TestMesh } from '../support/index.js';
import { fill } from './audit/fill.js';
import { mixedCalls } from './audit/traffic.js';
import { filledCatalog, type Size } from './growth/catalog.js';
import { generateSkill } from './growth/contracts.js';

/** A write has two records, so this makes a little over 100,000 calls. */
const RECORDS = 118_000;
const ROUNDS = 5;
const BUSIEST = generateSkill(0).name;

const options = new Command('npm run bench -- console')
  .option('--skills <count>', 'in the catalog', wholeNumber(1, 100_000), 10_000)
  .option('--keys <count>', 'in the catalog', wholeNumber(1, 100_000), 10_000)
  .option('--keep <dir>', 'keep the filled catalog here, and use it in later runs')
  .parse()
  .opts<Size & { keep?: string }>();

const row = (page: Page) => page.locator('tbody tr').first().waitFor();
const text = (wanted: string) => (page: Page) => page.getByText(wanted).first().waitFor();

/** Each page's address, and the wait for the last thing that it shows. */
const PAGES: Record<string, [path: string, shown: (page: Page) => Promise<unknown>]> = {
  Skills: ['/skills', row],
  'Skills, 7 days': ['/skills?period=7d', row],
  'The busiest skill': [`/skills/${BUSIEST}`, text('The call did not succeed.')],
  Calls: ['/calls', row],
  'Calls of one top error': [`/calls?skill=${BUSIEST}&counted_error=INVALID_OUTPUT`, row],
  'Calls, none among all of one skill': [
    `/calls?skill=${BUSIEST}&counted_as=degraded`,
    text('No call matches'),
  ],
  'One call': [
    '/calls',
    async (page) => {
      await page.locator('tbody a').first().click();
      await text('Details')(page);
    },
  ],
  'Export of 10,000 calls': [
    '/calls',
    (page) =>
      Promise.all([
        page.waitForEvent('download'),
        page.getByRole('button', { name: 'Export CSV' }).click(),
      ]),
  ],
  Keys: ['/keys', row],
  Changes: ['/changes', row],
  Rollouts: ['/rollouts', (page) => page.locator('.empty:not(.loading)').waitFor()],
};

const folder = await temporaryFolder();
const database = join(folder, 'audit.db');
const { brokerData, skills } = await filledCatalog(options, options.keep ?? folder);
const names = skills.map(({ name }) => name);
await fill(database, RECORDS, { calls: mixedCalls(1, names), spanMs: 50 * MINUTE });
const mesh = await TestMesh.start({
  gateway: true,
  brokerData,
  env: { audit: { SKILLBUS_AUDIT_DATABASE: database } },
});
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? '/usr/bin/chromium-headless-shell',
});
try {
  console.log(`${names.length} skills; ${RECORDS} records; ${cpus().length} × ${cpus()[0]?.model}`);

  const page = await browser.newPage({ baseURL: mesh.httpUrl, locale: 'en' });
  await page.request.post('/auth/key', {
    data: { key: mesh.adminKey },
    headers: { Origin: mesh.httpUrl },
  });
  const times = new Map(Object.keys(PAGES).map((name): [string, number[]] => [name, []]));
  for (let round = 0; round < ROUNDS; round++) {
    for (const [name, [path, shown]] of Object.entries(PAGES)) {
      const start = performance.now();
      await page.goto(`/console${path}`);
      await shown(page);
      times.get(name)?.push(Math.round(performance.now() - start));
    }
  }
  console.table(
    [...times].map(([name, all]) => {
      all.sort((a, b) => a - b);
      return { page: name, 'least ms': all[0], 'median ms': all[Math.floor(ROUNDS / 2)] };
    }),
  );
} finally {
  await Promise.all([browser.close(), mesh.stop()]);
  await removeFolder(folder);
}
