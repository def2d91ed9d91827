import { expect, test } from 'vitest';
import { compareContracts } from '../../compare-contracts.js';
import { parseSkill } from '../../parse/parse-skill.js';
import { skillsCalledBy, stepsOf } from '../../pipeline/called-skills.js';
import { contractOf, errorsOf, sourceOf } from '../../testing/skills.js';

const HOUR_MS = 3_600_000;
const SKILLS = [
  'name: book\ninput_schema: { who: string, card: { type: string, sensitive: true, required: false } }\noutput_schema: { id: string, price: integer }',
  'name: cancel\ninput_schema: { id: string }',
  'name: look\neffect: read',
  'name: refund\nrisk: high',
  'name: erase\npermissions: [trip:erase]',
  'name: report\nmode: job',
].map((front) => contractOf(front));

const INPUT = `input_schema:
  city: string
  pin: { type: string, sensitive: true }
  people: { type: array, items: { type: object, properties: { name: { type: string } } } }`;

function parseSteps(steps: string[], more = 'mode: job') {
  const text = `---\nname: trip\ndescription: A trip.\n${INPUT}\nsteps: [${steps.join()}]\n${more}\n---\n`;
  const find = (name: string) =>
    SKILLS.find((each) => each.name === name) ?? { mayBePublishedLater: false };
  return parseSkill(sourceOf({ 'SKILL.md': text }), find);
}

const cancelling = (id: string) => `undo: { skill: cancel, input: { id: '{{ ${id} }}' } }`;
const booking = (keys: string) => `{ skill: book, input: { who: Ada }, ${keys} }`;
const seats = (who: string, keys = '') =>
  `{ id: seats, for_each: input.people, skill: book, input: { who: '{{ ${who} }}' }, ${keys} }`;
const approving = (keys = '', by = 'operator') =>
  `{ approve: { by: ${by}, summary: 'To {{ input.city }}' }, ${keys} }`;

test('a workflow is read with its defaults, and returns the output of its last call', () => {
  const steps = [seats('item.name', cancelling('output.id')), approving()];
  const { contract, problems } = parseSteps([...steps, '{ sleep: 1h }', '{ sleep: 2h }']);
  expect(problems).toEqual([]);
  expect(stepsOf(contract!)).toStrictEqual([
    {
      id: 'seats',
      skill: 'book',
      input: { who: '{{ item.name }}' },
      optional: false,
      for_each: 'input.people',
      undo: { skill: 'cancel', input: { id: '{{ output.id }}' } },
    },
    {
      id: 'approve',
      approve: { by: 'operator', expires_ms: 24 * HOUR_MS, summary: 'To {{ input.city }}' },
    },
    { id: 'sleep', sleep_ms: HOUR_MS },
    { id: 'sleep_2', sleep_ms: 2 * HOUR_MS },
  ]);
  expect(contract).toMatchObject({
    timeout_ms: 28 * HOUR_MS,
    implementation: { result: '{{ steps.seats }}' },
  });
  expect(skillsCalledBy(contract!)).toEqual(['book', 'cancel']);
});

test.each([
  [
    [
      seats('item.name', `if: item.name, max_parallel: 4, ${cancelling('item.name')}`),
      '{ skill: look }',
    ],
  ],
  [[seats('item.name'), "{ skill: cancel, input: { id: '{{ steps.seats[0].id }}' } }"]],
  [["{ for_each: '{{ input.people[].name }}', skill: book, input: { who: '{{ item }}' } }"]],
  [['{ skill: refund }', '{ skill: report }', booking('undo: { skill: refund }')]],
])('a job may have the steps %j', (steps) => {
  expect(parseSteps(steps).problems).toEqual([]);
});

test.each([
  [[booking('undo: { skill: nobody }')], /undo.skill` names nobody, which was not found/],
  [[booking('undo: { skill: look }')], /only reads, so it cannot undo/],
  [[booking('undo: { skill: report }')], /is a job. An undo must be/],
  [[booking('undo: { skill: erase }')], /needs "trip:erase"/],
  [[booking('undo: { skill: cancel }')], /undo.input` does not fit: \/id/],
  [[booking('undo: cancel')], /Write a map with the keys/],
  [[booking(cancelling('output.prise'))], /reads output.prise.*Did you mean price/],
  [[booking(cancelling('output.price'))], /has the type number, where the input of cancel needs/],
  [[booking(cancelling('steps.book.id'))], /no step of that id has finished/],
  [[booking(cancelling('item.id'))], /only a step with `for_each` has an item/],
  [[`{ skill: look, ${cancelling('input.city')} }`], /nothing to undo/],
  [[seats('output.id')], /only the input of an `undo`/],
  [[seats('item.nam')], /reads item.nam.*Did you mean name/],
  [
    ["{ for_each: input.people, skill: book, input: { who: A, card: '{{ item.name }}' } }"],
    /Mark item.name `sensitive/,
  ],
  [
    [seats('item.name'), "{ skill: cancel, input: { id: '{{ steps.seats.id }}' } }"],
    /reads steps.seats.id, but steps.seats is a list/,
  ],
  [[booking('for_each: input.city')], /has the type string, and not a list/],
  [[booking('for_each: [1, 2]')], /takes an expression/],
  [[booking('max_parallel: 2')], /only for a step with `for_each`/],
  [[booking('sleep: 1m')], /both `skill` and `sleep`/],
  [[booking(''), '{ sleep: 10 }'], /with its unit/],
  [[booking(''), '{ approve: { summary: Go } }'], /by` is missing/],
  [[booking(''), "{ approve: { by: user, summary: '{{ input.pin }}' } }"], /would show input.pin/],
  [['{ parallel: [{ skill: look }, { sleep: 1m }] }'], /cannot be in `parallel`/],
  [[approving()], /`result` is missing, and no step calls a skill/],
])('%j is refused with one cause', (steps, cause) => {
  expect(errorsOf(parseSteps(steps))).toEqual([expect.stringMatching(cause)]);
});

test.each(['{ sleep: 1m }', approving(), '{ skill: report }', booking('undo: { skill: refund }')])(
  'only a job may have the step %s',
  (step) => {
    expect(errorsOf(parseSteps(['{ skill: look }', step], ''))).toEqual([
      expect.stringMatching(/Give the pipeline `mode: job`/),
    ]);
  },
);

test.each([
  ['output.id', [{ severity: 'warning', message: expect.stringContaining("'{{ output.id }}'") }]],
  ['output.csv', []],
])('an undo whose input is the text %s has the problems %j', (text, problems) => {
  const step = booking(`undo: { skill: cancel, input: { id: ${text} } }`);
  expect(parseSteps([step]).problems).toMatchObject(problems);
});

test('a job is warned of a timeout that its waits would use up', () => {
  const { problems } = parseSteps([approving(), booking('')], 'mode: job\ntimeout_ms: 12h');
  expect(problems).toMatchObject([
    { severity: 'warning', message: expect.stringContaining('run out of time') },
  ]);
});

test.each([
  [[approving(), booking('')], ['undo']],
  [[booking(cancelling('output.id'))], ['approval']],
  [[approving('', 'user'), booking(cancelling('output.id'))], ['approval']],
  [[approving('if: input.people'), booking(cancelling('output.id'))], ['approval']],
  [[approving(), '{ sleep: 1m }', booking(cancelling('input.city'))], []],
])('a version with the steps %j weakens %j', (steps, weakened) => {
  const before = parseSteps([approving(), booking(cancelling('output.id'))]).contract!;
  const changes = compareContracts(before, parseSteps(steps).contract!);
  expect(changes.flatMap(({ weakens }) => weakens ?? [])).toEqual(weakened);
});
