import { beforeAll, expect, it } from '@jest/globals';
import { BACKUP_PAGE } from '#protocol';
import { skill } from '../support/skill.js';
import { useConsole } from './browser.js';
import { sees, soon } from './shop.js';

const SKILLS = 5000;
const FIRST = 'skill_0000';

const under = useConsole();

/** Restoring copies of one skill is much quicker than publishing each. */
beforeAll(async () => {
  const { admin } = under.mesh;
  await under.mesh.publish(skill(FIRST, { http: { method: 'GET', url: 'http://127.0.0.1/' } }));
  const { entries } = await admin.request('backup', {});
  const original = entries.filter(({ id }) => id.startsWith(FIRST));
  const names = Array.from(
    { length: SKILLS },
    (_, index) => `skill_${String(index).padStart(4, '0')}`,
  );
  const copies = original.flatMap(({ kind, id, content }) =>
    names.slice(1).map((name) => ({
      kind,
      id: id.replace(FIRST, name),
      content: content.replaceAll(FIRST, name),
    })),
  );
  while (copies.length > 0)
    await admin.request('restore', { entries: copies.splice(0, BACKUP_PAGE.entries) });
}, 240_000);

it('has only the rows in view in the page, and still reaches and searches all 5,000', async () => {
  const page = await under.open('/skills');
  await sees(page, '5,000 of 5,000');
  await sees(page, FIRST);
  expect(await page.getByRole('row').count()).toBeLessThan(60);

  await page.keyboard.press('End');
  await sees(page, 'skill_4999');
  expect(await page.getByRole('row').count()).toBeLessThan(60);

  await page.getByRole('searchbox').pressSequentially('skill_432');
  await sees(page, '10 of 5,000');
  await soon(async () => expect(await page.locator('td.name a').count()).toBe(10));
});

it('still lists the skills, and leads to the kill switch, without the audit service', async () => {
  await under.mesh.service('audit').stop('SIGKILL');
  const page = await under.open('/skills?q=skill_0042');
  await sees(page, 'The audit service does not answer');
  await page.getByRole('link', { name: 'skill_0042' }).click();
  await page.getByRole('button', { name: 'Disable' }).waitFor();
});
