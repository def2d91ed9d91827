import type { Versions } from '../compare/difference.js';
import type { Contract, Rate, RateScope } from '../contract.js';
import { parseDuration } from '../duration.js';
import { quote } from '../messages.js';
import type { Entry } from '../reading/entry.js';
import { compact } from '../reading/values.js';
import type { Fields, SkillReader } from './field.js';
import { record } from './record.js';
import { integer } from './value-types.js';

const MAX_RATE_PERIOD_MS = 86_400_000;
const RATE_PATTERN = /^([1-9]\d{0,8}) ?\/ ?(\w+)$/;
const RATE = { schema: { type: 'string', pattern: RATE_PATTERN.source }, read: readRate };
const RATES = record({ skill: RATE, key: RATE, user: RATE });
const LIMIT = integer(1, 10_000);
const LIMITS = record({ limit: LIMIT, queue: integer(0, 100_000) });

export const RATE_LIMIT: Fields['rate_limit'] = {
  description:
    'The most calls in a period of up to a day: `10/s` for the whole skill, or `{ skill: 100/s, key: 600/min, user: 5/hour }`.',
  schema: { anyOf: [RATE.schema, RATES.schema] },
  read: (entry, skill) =>
    entry.isMap ? RATES.readKeys(entry, skill) : compact({ skill: readRate(entry) }),
  change: { area: 'behaviour', weakens: ['load_limit', allowsMoreCalls] },
};

export const CONCURRENCY: Fields['concurrency'] = {
  description:
    'How many calls run at once on each executor replica, and how many may wait: `4`, or `{ limit: 4, queue: 20 }`. At most 10,000 and 100,000.',
  defaultText: '`100`, with a queue of ten times the limit',
  schema: { anyOf: [LIMIT.schema, LIMITS.schema] },
  read: readConcurrency,
  change: { area: 'behaviour', weakens: ['load_limit', allowsMoreAtOnce] },
};

function readConcurrency(entry: Entry, skill: SkillReader): Contract['concurrency'] {
  const written = entry.isMap ? LIMITS.readKeys(entry, skill) : undefined;
  const limit = (written ? written.limit : LIMIT.read(entry)) ?? 100;
  return { limit, queue: written?.queue ?? 10 * limit };
}

function readRate(entry: Entry): Rate | undefined {
  if (!entry.given) return undefined;
  const text = typeof entry.value === 'string' ? entry.value : '';
  const [, calls, period = ''] = RATE_PATTERN.exec(text) ?? [];
  const per_ms = parseDuration(period) ?? parseDuration(`1${period}`);
  if (per_ms && per_ms <= MAX_RATE_PERIOD_MS) return { calls: Number(calls), per_ms };
  entry.refuse(
    `cannot be ${quote(entry.value ?? null)}. Write calls per period of up to a day, such as 10/s, 600/min or 5/hour.`,
  );
  return undefined;
}

/** Either over time, or in one burst. */
function allowsMoreCalls({ before, after }: Versions<Contract>): boolean {
  return (Object.entries(before.rate_limit) as [RateScope, Rate][]).some(([scope, was]) => {
    const is = after.rate_limit[scope];
    return !is || is.calls > was.calls || is.calls / is.per_ms > was.calls / was.per_ms;
  });
}

function allowsMoreAtOnce({ before, after }: Versions<Contract>): boolean {
  return after.concurrency.limit > before.concurrency.limit;
}
