import { expect, it } from 'vitest';
import { parseSkill } from '#contract';
import type { SkillVersion } from '#mesh-state';
import { prepare } from '../skills/skill.js';
import { readRunResult } from './run-result.js';

const HTTP = 'http: { url: "https://example.com/" }';
const MCP = 'mcp: { server: files, tool: count }';
const LONG = '1861234567890123457';

function read(implementation: string, field: string, literal: string, maxBytes = 100) {
  const text = `---\nname: count\ndescription: Counts.\neffect: read\n${implementation}\noutput_schema: { type: object, properties: { n: ${field} } }\n---\n`;
  const files = [{ path: 'SKILL.md', sha256: '0'.repeat(64), base64: btoa(text) }];
  const { contract } = parseSkill({ folder: 'count', files });
  const skill = prepare({ contract, digest: 'digest' } as SkillVersion);
  return readRunResult(
    { status: 'ok', output_json: `{"n":${literal}}`, queued_ms: 0 },
    skill,
    maxBytes,
  );
}

function outcomeOf(...given: Parameters<typeof read>) {
  const outcome = read(...given);
  return outcome.ok ? outcome.output.value : outcome.error;
}

it.each([
  ['{ type: [integer, string], format: bigint }', '10000000000000000', '10000000000000000'],
  ['{ type: integer }', '10000000000000000', 1e16],
  ['{}', LONG, LONG],
  ['{ type: [number, string] }', '33.333333333333333333', '33.333333333333333333'],
  ['{ type: number, format: double }', '33.333333333333333333', 100 / 3],
])('gives a field %s the number %s as %j', (field, literal, n) => {
  expect(outcomeOf(HTTP, field, literal)).toEqual({ n });
});

it.each([
  ['{ type: integer }', LONG],
  ['{ type: number }', '33.333333333333333333'],
  ['{ type: number, format: double }', LONG],
])('withholds an output in which a field %s has no room for %s', (field, literal) => {
  expect(outcomeOf(HTTP, field, literal)).toMatchObject({
    code: 'INVALID_OUTPUT',
    details: [{ path: '/n' }],
  });
});

it.each([
  ['"unchecked","n":1', '{"n":1}'],
  ['\n\t1.0', '{"n":1}'],
  ['"\ud800"', '{"n":"\\ud800"}'],
  [LONG, `{"n":"${LONG}"}`],
])('passes on the text of the value that is checked, and not %j', (literal, json) => {
  expect(read(HTTP, '{}', literal)).toHaveProperty('output.json', json);
});

it('withholds an id that the MCP SDK may have rounded, and not a measurement', () => {
  expect(outcomeOf(MCP, '{}', String(Number(LONG)))).toMatchObject({ code: 'INVALID_OUTPUT' });
  expect(outcomeOf(MCP, '{}', '6.022e+23')).toEqual({ n: 6.022e23 });
});

it('names the size, the limit and the cure of an output that is too large', () => {
  expect(outcomeOf(HTTP, '{}', '1000', 9)).toMatchObject({
    code: 'TOO_LARGE',
    message: expect.stringMatching(/10 bytes.*limit of 9 bytes. Ask for less/),
  });
});
