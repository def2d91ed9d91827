import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import axe from 'axe-core';
import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { type Browser, type BrowserContextOptions, chromium, type Page } from 'playwright-core';
import { type MeshOptions, TestMesh } from '../support/index.js';

export const DESKTOP = { width: 1360, height: 860 };
export const PHONE = { width: 390, height: 844 };

interface Visit extends BrowserContextOptions {
  /** Default: the admin's. With null, nobody is signed in. */
  key?: string | null;
}

export interface ConsoleUnderTest {
  mesh: TestMesh;
  /** Opens a path below /console in a browser of its own. */
  open(path: string, visit?: Visit): Promise<Page>;
}

/** One mesh and one Chromium for a file. A test fails if a page throws, breaks the CSP or reaches outside. */
export function useConsole(
  options: MeshOptions | (() => Promise<MeshOptions>) = {},
): ConsoleUnderTest {
  let browser: Browser;
  const faults: string[] = [];
  const under = { open } as ConsoleUnderTest;

  beforeAll(async () => {
    const chosen = typeof options === 'function' ? await options() : options;
    under.mesh = await TestMesh.start({ gateway: true, ...chosen });
    browser = await chromium.launch({
      executablePath: process.env.CHROMIUM ?? '/usr/bin/chromium-headless-shell',
    });
  }, 180_000);

  afterEach(async () => {
    await Promise.all(browser.contexts().map((context) => context.close()));
    expect(faults.splice(0)).toEqual([]);
  });

  afterAll(() => Promise.all([under.mesh.stop(), browser.close()]));

  async function open(path: string, { key = under.mesh.adminKey, ...visit }: Visit = {}) {
    const baseURL = under.mesh.httpUrl;
    const context = await browser.newContext({
      baseURL,
      viewport: DESKTOP,
      locale: 'en',
      ...visit,
    });
    context.setDefaultTimeout(20_000);
    if (key !== null) {
      const response = await context.request.post('/auth/key', {
        data: { key },
        headers: { Origin: baseURL },
      });
      expect(await response.json()).toMatchObject({ ok: true });
    }
    const page = await context.newPage();
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('console', (message) => {
      if (/Content.Security.Policy/i.test(message.text())) faults.push(message.text());
    });
    page.on('request', (request) => {
      const { protocol, hostname } = new URL(request.url());
      const isOutside =
        protocol.startsWith('http') && !['127.0.0.1', 'localhost'].includes(hostname);
      if (isOutside) faults.push(`It asked for ${request.url()}`);
    });
    await page.goto(`/console${path}`);
    return page;
  }

  return under;
}

const LOOKS = [
  { name: 'phone-dark', size: PHONE, colorScheme: 'dark' },
  { name: 'desktop-light', size: DESKTOP, colorScheme: 'light' },
] as const;

/**
 * Checks the page as it is, dark on a phone and light on a desktop: axe finds nothing serious, and
 * nothing sticks out sideways. If SCREENSHOTS names a folder, pictures of both go there.
 */
export async function inspect(page: Page, name: string): Promise<void> {
  const original = page.viewportSize() ?? DESKTOP;
  const problems: string[] = [];
  for (const { name: look, size, colorScheme } of LOOKS) {
    await page.setViewportSize(size);
    await page.emulateMedia({ colorScheme });
    for (const { id, impact, nodes } of await violationsOn(page)) {
      if (impact !== 'serious' && impact !== 'critical') continue;
      problems.push(...nodes.map(({ html }) => `${look}: ${id}: ${html}`));
    }
    const width = await page.evaluate<number>('document.documentElement.scrollWidth');
    if (width > size.width) problems.push(`${look}: the page is ${width} pixels wide`);

    const folder = process.env.SCREENSHOTS;
    if (!folder) continue;
    await mkdir(folder, { recursive: true });
    await page.screenshot({ path: join(folder, `${name}-${look}.png`), fullPage: true });
  }
  await page.setViewportSize(original);
  expect(problems).toEqual([]);
}

/** Loading axe, and describing all that passes, would take longer than the check itself. */
async function violationsOn(page: Page): Promise<axe.Result[]> {
  if (!(await page.evaluate('"axe" in window'))) await page.evaluate(axe.source);
  return page.evaluate(
    'axe.run({ resultTypes: ["violations"] }).then(({ violations }) => violations)',
  );
}
