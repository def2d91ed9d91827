import { afterAll, beforeAll, expect, test } from 'vitest';
import { censusOf, WITH_CENSUS } from '../support/census.js';
import { type MockUpstream, sourcesOf, startUpstream, TestMesh } from '../support/index.js';
import { repeat, skill } from '../support/skill.js';

const VERSIONS_OF_EACH = 20;

let upstream: MockUpstream;
let mesh: TestMesh;

async function census() {
  const router = mesh.service('router');
  const held = await censusOf(router);
  const series = (await router.metrics()).match(/^skillbus_.*/gm) ?? [];
  return { ...held, series: series.length };
}

async function publishAndCall(name: string): Promise<void> {
  const folders = Array.from({ length: VERSIONS_OF_EACH }, (_, minor) => {
    const input_schema = { n: { type: 'integer', maximum: 1000 + minor } };
    const http = { url: `${upstream.url}/{n}` };
    return skill(name, { version: `1.${minor}.0`, input_schema, http, retries: 0 });
  });
  for (const files of folders) {
    const [source] = await sourcesOf(files);
    const { version } = await mesh.admin.request('publish', { source: source! });
    expect((await mesh.admin.invoke(name, { n: 1 }, { version })).ok).toBe(true);
    // A fault gives the version a count of faults, and a refused input a compiled validator.
    for (const n of [500, 5000]) {
      expect((await mesh.admin.invoke(name, { n }, { version })).ok).toBe(false);
    }
  }
}

/** Gives the census from when all the versions were in use. */
async function churn(prefix: string, skills: number) {
  await repeat(skills, 16, (n) => publishAndCall(`${prefix}${n}`));
  const peak = await census();
  await repeat(skills, 16, (n) =>
    mesh.admin.request('retire', { name: `${prefix}${n}`, force: true }),
  );
  expect(await mesh.admin.list()).toEqual([]);
  return peak;
}

beforeAll(async () => {
  upstream = await startUpstream(({ url }, response) => {
    response.statusCode = url === '/500' ? 500 : 200;
    return {};
  });
  mesh = await TestMesh.start({ domains: ['default'], env: { router: WITH_CENSUS } });
});

afterAll(async () => {
  await mesh.stop();
  await upstream.close();
});

test('2,000 versions that are published, called and retired leave nothing behind', async () => {
  await churn('warm', 16);
  const before = await census();
  const peak = await churn('skill', 2000 / VERSIONS_OF_EACH);
  const after = await census();

  expect(peak.series).toBeGreaterThanOrEqual(before.series + 2000);
  expect(after.series).toBe(before.series);
  expect(after.timers).toBeLessThanOrEqual(before.timers + 2);
  expect(after.heap - before.heap).toBeLessThan((peak.heap - before.heap) / 10);
}, 300_000);
