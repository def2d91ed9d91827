import { expect, test } from 'vitest';
import { parseFiles } from '#authoring/importers';
import { problemWithFallbacks } from './fallback-rules.js';

function contractOf(name: string, front: string) {
  const handler = front.includes('steps:') ? undefined : { 'handler.js': '' };
  return parseFiles(name, { 'SKILL.md': `---\n${front}\n---\nFor a test.`, ...handler }).contract!;
}

const PUBLISHED = [
  contractOf('report', 'mode: job\neffect: read'),
  contractOf('book', 'effect: write'),
  contractOf('cancel', 'steps: [{ skill: trip }]'),
];

test.each([
  ['effect: read\nfallback: report', /report is a job/],
  ['steps: [{ skill: book, undo: { skill: cancel } }]', /trip → cancel → trip/],
])('%j cannot be published', (front, cause) => {
  const contractsOf = (name: string) => PUBLISHED.filter((each) => each.name === name);
  expect(problemWithFallbacks(contractOf('trip', front), contractsOf)).toMatch(cause);
});
