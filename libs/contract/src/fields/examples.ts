import { parsePointer } from '#json';
import type { Contract, Example, Violation } from '../contract.js';
import type { Entry } from '../reading/entry.js';
import { compact, readChoice, readList } from '../reading/values.js';
import { compileInput, compileOutput } from '../schema/compile.js';
import { type Fields, type SkillReader, validInputSchema } from './field.js';
import { readLater, record } from './record.js';
import { listSchema, stringSchema, text } from './value-types.js';

const ANY = { schema: {}, read: readLater };
const EXAMPLE = record({ say: text(), input: ANY, output: ANY });
const PROBE_CALL = record({
  input: { ...ANY, suggested: '{ dry_run: true }' },
  error: {
    schema: stringSchema('The declared error that it gives, if any.'),
    read: (entry, { front }) => readChoice(entry, front.get('errors').keys),
  },
});

export const EXAMPLES: Fields['examples'] = {
  description:
    'Requests that the skill is for. Each is a text, or `{ say, input, output }`, which is checked against the schemas.',
  schema: listSchema({ anyOf: [{ type: 'string' }, EXAMPLE.schema] }),
  read: readExamples,
  change: { area: 'docs', quiet: true },
};

export const PROBE: Fields['probe'] = {
  description:
    'A call that changes nothing, for a [smoke test](skill-tests.md#smoke-tests): `{ input, error }`. `error` is the declared error that it should return, if any.',
  schema: PROBE_CALL.schema,
  read: readProbe,
  change: { area: 'docs', quiet: true },
};

function readExamples(entry: Entry, skill: SkillReader): Example[] {
  if (!entry.given) return [];
  const checkInput = compileInput(validInputSchema(skill) ?? true);
  const checkOutput = compileOutput(skill.get('output_schema'));

  return readList(entry, (item) => {
    if (typeof item.value === 'string') return { say: item.value };
    const { say, input, output } = EXAMPLE.readKeys(item, skill);
    if (input.value !== undefined) {
      const checked = checkInput(input.value);
      if (!checked.ok) refuseViolations(input, checked.violations, 'input');
    }
    if (output.value !== undefined) refuseViolations(output, checkOutput(output.value), 'output');

    return item.faulty ? undefined : compact({ say, input: input.value, output: output.value });
  });
}

function readProbe(entry: Entry, skill: SkillReader): Contract['probe'] {
  const { input: given, error } = PROBE_CALL.read(entry, skill) ?? {};
  if (!given) return undefined;
  const input = given.value ?? null;
  const checked = compileInput(validInputSchema(skill) ?? true)(input);
  if (given.given && !checked.ok) refuseViolations(given, checked.violations, 'input');
  return entry.faulty ? undefined : compact({ input, error });
}

/** Reports each violation at the line of its field. */
export function refuseViolations(
  entry: Entry,
  violations: Violation[],
  side: 'input' | 'output',
): void {
  for (const { path, message } of violations) {
    const field = parsePointer(path).reduce((parent, step) => parent.get(step), entry);
    field.refuse(`breaks the ${side} schema: it ${message}${message.endsWith('?') ? '' : '.'}`);
  }
}
