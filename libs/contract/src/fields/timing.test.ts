import { expect, test } from 'vitest';
import { agentView } from '../agent-view.js';
import { compareContracts } from '../compare-contracts.js';
import { contractOf, errorsOf, parse } from '../testing/skills.js';

const HOUR_MS = 3_600_000;

test.each([
  ['mode: job', HOUR_MS],
  ['mode: job\ntimeout_ms: 30d', 720 * HOUR_MS],
  ['mode: job\ntimeout_ms: 7200000\ncache: false', 2 * HOUR_MS],
  ['timeout_ms: 30s', 30_000],
])('%j has a timeout of %i ms', (front, ms) => {
  expect(contractOf(front).timeout_ms).toBe(ms);
});

test.each([
  ['timeout_ms: 2h', /over an hour.*add `mode: job`/],
  ['timeout_ms: 3600001', /over an hour/],
  ['mode: job\ntimeout_ms: 31d', /at most 30d/],
  ['mode: job\ntimeout_ms: 1h30m', /a time with its unit, such as/],
  ['mode: jobs', /Did you mean `job`/],
  ['mode: job\ncache: 1h', /`cache` is not for a job/],
  ['mode: job\nfallback: other', /`fallback` is not for a job/],
  ['mode: job\ntotal_timeout_ms: 1000', /`total_timeout_ms` is not for a job/],
  ['name: skillbus_check_job', /one of the mesh's own tools/],
])('%j is refused', (front, cause) => {
  expect(errorsOf(parse(front))).toEqual([expect.stringMatching(cause)]);
});

test('an HTTP skill cannot be a job, and is told what can', () => {
  expect(errorsOf(parse("mode: job\nhttp: { url: 'https://example.com' }", {}))).toEqual([
    expect.stringMatching(/from a pipeline that has `mode: job`/),
  ]);
});

test("another tool's mode, and keys that look like it, stay extra keys", () => {
  const extra = { mode: 'agent', model: 'small' };
  expect(contractOf('mode: agent\nmodel: small').extra).toEqual(extra);
  expect(parse('mode: job', {})).toMatchObject({
    contract: { extra: { mode: 'job' } },
    problems: [],
  });
});

test('only a job has a mode, in what is stored and in what agents see', () => {
  const [call, job] = [contractOf('effect: read'), contractOf('effect: read\nmode: job')];
  expect(JSON.stringify([call, agentView(call)])).not.toContain('mode');
  expect([job.extra, agentView(job).mode]).toEqual([{}, 'job']);
  const breaking = { severity: 'breaking', path: 'mode' };
  expect(compareContracts(call, job)[0]).toMatchObject(breaking);
  expect(compareContracts(job, call)[0]).toMatchObject(breaking);
});
