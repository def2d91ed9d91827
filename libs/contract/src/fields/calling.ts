import { CONCURRENCY, RATE_LIMIT } from './capacity.js';
import { CACHE_SCHEMA, EFFECT, FALLBACK_SCHEMA, readEffectRules } from './effect.js';
import { type Fields, gains } from './field.js';
import { MODE, TIMEOUT } from './timing.js';
import { boolean, integer, timeout } from './value-types.js';

export const CALLING_FIELDS = {
  effect: {
    description: 'Whether a call changes anything.',
    defaultText:
      '`read` if the skill has a cache, a fallback value, an HTTP GET or HEAD, or only instructions; otherwise `write`',
    schema: EFFECT.schema,
    read: (_, skill) => skill.once(readEffectRules).effect,
    change: {
      area: 'behaviour',
      breaks: ({ after }) =>
        after.effect === 'write' &&
        'callers that repeat it freely will now change something each time',
      weakens: [
        'write',
        ({ before, after }) => before.effect === 'write' && after.effect === 'read',
      ],
    },
  },
  mode: MODE,
  timeout_ms: TIMEOUT,
  total_timeout_ms: {
    description: 'The time limit for all attempts and fallbacks together.',
    ...timeout,
    wrongNames: ['total_timeout'],
    change: { area: 'behaviour' },
  },
  retries: {
    description: 'How many times the mesh may try a failed call again.',
    ...integer(0, 10),
    default: 0,
    wrongNames: ['retry', 'max_retries'],
    change: { area: 'behaviour' },
  },
  idempotent: {
    description: 'Says that a write is safe to run again.',
    ...boolean,
    default: false,
    change: {
      area: 'behaviour',
      breaks: ({ before, after }) =>
        before.idempotent &&
        before.effect === 'write' &&
        after.effect === 'write' &&
        'callers that resend it may write twice',
      weakens: [
        'single_run',
        ({ before, after }) => after.effect === 'write' && after.idempotent && !before.idempotent,
      ],
    },
  },
  fallback: {
    description:
      'What answers when the skill fails, tried in order: another skill (`NAME` or `{ skill: NAME }`), the last good result (`{ cache: 24h }`) or a fixed answer that fits the output schema (`{ value: … }`, or any other map). A write can only fall back to a skill.',
    schema: FALLBACK_SCHEMA,
    read: (_, skill) => skill.once(readEffectRules).fallback,
    change: { area: 'behaviour' },
  },
  cache: {
    description:
      "How long a read's result is reused: `30s`. Each caller has its own results, unless you write `{ ttl: 30s, scope: shared }`.",
    schema: CACHE_SCHEMA,
    read: (_, skill) => skill.once(readEffectRules).cache,
    change: {
      area: 'behaviour',
      weakens: [
        'private_cache',
        gains(({ cache }) => (cache?.scope === 'shared' ? ['shared'] : [])),
      ],
    },
  },
  rate_limit: RATE_LIMIT,
  concurrency: CONCURRENCY,
} satisfies Partial<Fields>;
