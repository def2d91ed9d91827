import semver from 'semver';
import type { Entry } from '../../reading/entry.js';
import { SKILL_NAME } from '../../reading/syntax.js';
import { readText } from '../../reading/values.js';
import { readLater, record } from '../record.js';
import {
  boolean,
  choice,
  duration,
  integer,
  listSchema,
  objectSchema,
  text,
  textSchema,
} from '../value-types.js';

const MAX_PARALLEL_ITEMS = 100;

const EXPRESSION = { schema: { type: 'string' }, read: readLater };
const COMMON_KEYS = {
  id: text({
    pattern: /^[A-Za-z_]\w{0,63}$/,
    cure: 'Use up to 64 letters, digits and _, starting with a letter, such as sales.',
  }),
  if: EXPRESSION,
};
const CALL_KEYS = {
  skill: { ...text(SKILL_NAME), suggested: 'get_sales' },
  version: { schema: textSchema(), read: readRange },
  input: { schema: {}, read: readLater },
};

export const UNDO = record({
  ...CALL_KEYS,
  skill: { ...CALL_KEYS.skill, suggested: 'cancel_flight' },
});

export const CALL_STEP = record({
  ...COMMON_KEYS,
  ...CALL_KEYS,
  optional: boolean,
  for_each: EXPRESSION,
  max_parallel: integer(1, MAX_PARALLEL_ITEMS),
  undo: { schema: UNDO.schema, read: readLater },
});

export const APPROVE_STEP = record({
  ...COMMON_KEYS,
  approve: {
    ...record({
      by: { ...choice('operator', 'user'), suggested: 'operator' },
      expires: duration,
      summary: { schema: textSchema(), read: readLater, suggested: 'Book the trip' },
    }),
    suggested: '{ by: operator, summary: Book the trip }',
  },
});

export const SLEEP_STEP = record({ ...COMMON_KEYS, sleep: { ...duration, suggested: '10m' } });

export const STEPS_SCHEMA = listSchema({
  anyOf: [
    CALL_STEP.schema,
    APPROVE_STEP.schema,
    SLEEP_STEP.schema,
    objectSchema({ parallel: { type: 'array', items: CALL_STEP.schema } }, 'parallel'),
  ],
});

function readRange(entry: Entry): string | undefined {
  const range = readText(entry);
  if (range === undefined || semver.validRange(range) !== null) return range;
  entry.refuse('is not a version. Write one such as 1.2.0, or a range such as ^1.2.');
  return undefined;
}
