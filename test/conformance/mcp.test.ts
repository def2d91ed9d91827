import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { tool } from '../deploy/support/tools.js';
import { removeFolder, ROOT, temporaryFolder, TestProcess } from '../support/index.js';
import { startSubject, type Subject } from './subject.js';

interface Check {
  id: string;
  status: 'SUCCESS' | 'INFO' | 'SKIPPED' | 'WARNING' | 'FAILURE';
}

const SUITE = join(ROOT, 'node_modules/@modelcontextprotocol/conformance/dist/index.js');
/** The suite needs Node 22 or later. */
const NODE = Number.parseInt(process.versions.node) < 22 ? tool('node') : process.execPath;

const IN_BOTH = [
  'tools-list',
  'tools-call-simple-text',
  'tools-call-error',
  'tools-call-image',
  'tools-call-audio',
  'resources-list',
  'dns-rebinding-protection',
];

const SCENARIOS = {
  '2025-06-18': ['server-initialize', 'tools-list', 'tools-call-simple-text'],
  '2025-11-25': ['server-initialize', 'ping', ...IN_BOTH],
  '2026-07-28': [
    ...IN_BOTH,
    'server-stateless',
    'server-sse-multiple-streams',
    'caching',
    'http-header-validation',
    'sep-2164-resource-not-found',
    'sep-2640-skills-enumeration',
    'sep-2640-skills-manifest',
    'input-required-result-request-state',
    'input-required-result-tampered-state',
    'input-required-result-missing-input-response',
    'input-required-result-result-type',
    'input-required-result-unsupported-methods',
    'input-required-result-validate-input',
  ],
};

/** Single checks that need prompts or sampling, in scenarios that are otherwise run. */
const EXCUSED: Record<string, string[]> = {
  caching: ['sep-2549-prompts-list-caching-hints'],
  'server-stateless': [
    'sep-2575-server-rejects-undeclared-capability',
    'sep-2575-missing-capability-http-400',
  ],
};

let subject: Subject;
let results: string;

beforeAll(async () => {
  [subject, results] = await Promise.all([startSubject(), temporaryFolder()]);
}, 120_000);

afterAll(async () => {
  await subject.stop();
  await removeFolder(results);
});

async function suite(...args: string[]): Promise<string> {
  const run = new TestProcess(NODE, [SUITE, ...args]);
  await run.exited;
  return run.output;
}

describe.each(Object.entries(SCENARIOS))('revision %s', (revision, scenarios) => {
  it.each(scenarios)('%s', async (scenario) => {
    const out = join(results, revision, scenario);
    await subject.warmUp();
    const directCalls = await subject.directCalls();
    // Without --force, the suite skips an extension's scenarios when a revision is named.
    await suite(
      'server',
      '--url',
      subject.url,
      '--scenario',
      scenario,
      '--spec-version',
      revision,
      '--force',
      '-o',
      out,
    );
    const [run] = await readdir(out);
    const checks = JSON.parse(await readFile(join(out, run!, 'checks.json'), 'utf8')) as Check[];

    const faults = checks.filter(({ status }) => status === 'FAILURE' || status === 'WARNING');
    expect(faults).toMatchObject((EXCUSED[scenario] ?? []).map((id) => ({ id })));
    expect(checks.map(({ status }) => status)).toContain('SUCCESS');
    // The suite's calls must take the path that those of real clients take.
    if (scenario.startsWith('tools-call'))
      expect(await subject.directCalls()).toBeGreaterThan(directCalls);
  });
});

it('the docs give a reason for everything that is left out', async () => {
  const page = await readFile(join(ROOT, 'docs/reference/mcp-conformance.md'), 'utf8');
  const leftOut = page.slice(page.indexOf('## Left out'));
  const patterns = [...leftOut.matchAll(/`([\w*-]+)`/g)].map(
    ([, name]) => new RegExp(`^${name!.replace('*', '.*')}$`),
  );
  const all = [...(await suite('list', '--server')).matchAll(/^ {2}- (\S+)/gm)].map(
    ([, name]) => name!,
  );
  const run = Object.values(SCENARIOS).flat();

  expect(all).toEqual(expect.arrayContaining(run));
  const owed = [...all.filter((name) => !run.includes(name)), ...Object.values(EXCUSED).flat()];
  expect(owed.filter((name) => !patterns.some((pattern) => pattern.test(name)))).toEqual([]);
});
