import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import type { CaseResult } from '#authoring/skill-tests';
import { type Files, removeFolder, runCli, temporaryFolder } from '../support/index.js';

function skill(name: string, front: string, cases?: string): Files {
  return {
    [`${name}/SKILL.md`]: `---\n${front}\n---\nFor a test.\n`,
    ...(cases && { [`${name}/tests/cases.yaml`]: cases }),
  };
}

const posting = (path: string, more = '') =>
  `http: { method: POST, url: '\${API}/${path}' }\n${more}`;
const API = '[{ request: POST /hold, body: { id: h } }, { request: POST /release, body: {} }]';
const UNDO = "undo: { skill: release, input: { id: '{{ output.id }}' } }";

const folder = await temporaryFolder({
  ...skill('hold', posting('hold')),
  ...skill('release', posting('release')),
  ...skill(
    'pay',
    posting('pay', 'approval: [operator, operator]'),
    '{ name: two operators, upstream: [{ body: 1 }] }',
  ),
  ...skill(
    'trip',
    `mode: job
steps:
  - { id: seats, for_each: input.names, skill: hold, ${UNDO} }
  - { id: note, skill: hold }
  - { sleep: 2d }
  - { id: guest, approve: { by: user, summary: Go? } }
  - { id: boss, approve: { by: operator, summary: Go? } }
  - { id: car, skill: hold, ${UNDO} }`,
    `- { name: whole, input: &two { names: [a, b] }, upstream: &api ${API}, expect: { output: { id: h } } }
- { name: item, input: *two, upstream: *api, fail: 'seats[1]', expect: { undone: ['seats[0]'] } }
- name: denied
  input: { names: [a] }
  upstream: *api
  fail: boss
  expect: { undone: ['seats[0]'], not_undone: [note] }
- { name: forgetful, input: *two, upstream: *api, fail: car, expect: { undone: ['seats[0]', 'seats[1]'] } }
- { name: outage, upstream: [{ fault: refused }] }
- { name: never reached, upstream: *api, fail: seats, expect: { undone: [] } }`,
  ),
  ...skill(
    'tour',
    'mode: job\nsteps: [{ skill: trip }]',
    `{ name: nested, upstream: ${API}, expect: { output: { id: h } } }`,
  ),
  ...skill(
    'quick',
    `steps: [{ id: first, skill: hold, ${UNDO} }, { id: second, skill: hold }]`,
    `- { name: whole, upstream: ${API} }
- { name: lost answer, upstream: [{ status: 504 }] }
- name: stuck undo
  upstream: [{ request: POST /hold, times: 1, body: { id: h } }, { fault: refused }]
  fail: second
- { name: afterwards, upstream: ${API}, fail: second, expect: { error: SKILL_FAILED, undone: [first] } }`,
  ),
  ...skill('typo', 'steps: [{ skill: hold }]', "- { fail: hodl }\n- { fail: 'hold[0]' }"),
});

let results: CaseResult[];

beforeAll(async () => {
  const options = ['--skill', 'pay,trip,tour,quick,typo', '--inject', 'steps', '--json'];
  const env = { SKILLBUS_CACHE_DIR: join(folder, '.cache') };
  const run = await runCli(['test', folder, ...options], { env });
  if (!run.stdout.includes('"results"')) throw new Error(run.stderr);
  ({ results } = JSON.parse(run.stdout) as { results: CaseResult[] });
}, 240_000);

afterAll(() => removeFolder(folder));

test.each([
  ['pay', 'two operators', /^passed$/],
  ['trip', 'whole', /^passed$/],
  ['trip', 'item', /^passed$/],
  ['trip', 'denied', /^passed$/],
  [
    'trip',
    'forgetful',
    /^failed .*nothing to keep its effect.*Not undone: note\b.*has no undo[^|]*$/,
  ],
  ['trip', 'outage', /^failed .*JOB_RUNNING: The step note failed with UNAVAILABLE/],
  ['trip', 'never reached', /^failed \| Expected an error, but got the output/],
  ['trip', 'the step note fails', /^shown .*SKILL_FAILED\. \| Undone: seats\[1], seats\[0]\.$/],
  ['trip', 'the step guest is denied', /^shown .*FORBIDDEN.*Undone: seats.*Not undone: note/],
  ['tour', 'nested', /^passed$/],
  ['quick', 'lost answer', /^failed .*OUTCOME_UNKNOWN: The step first called hold, and no result/],
  ['quick', 'stuck undo', /^failed .*JOB_RUNNING: The step first.undo .* tried again/],
  ['quick', 'afterwards', /^passed$/],
  ['typo', 'sound', /^failed .*cannot be hodl. Choose from "hold".*has no `for_each`/],
])('skillbus test reports on %s: %s', (skill, name, outcome) => {
  const result = results.find((each) => each.skill === skill && each.name.includes(name));
  expect([result?.status, ...(result?.messages ?? [])].join(' | ')).toMatch(outcome);
});
