import type { Contract, Fallback, JsonSchema, Rate, RateScope } from '../contract.js';
import { parseDuration } from '../duration.js';
import { compileOutput } from '../schema/compile.js';
import { quote } from '../wording.js';
import type { Entry } from './entry.js';
import { refuseViolations } from './examples.js';
import { SKILL_NAME } from './syntax.js';
import {
  checkKeys,
  readBoolean,
  readChoice,
  readDuration,
  readInteger,
  readList,
  readText,
  required,
} from './values.js';

export const MAX_TIMEOUT_MS = 3_600_000;
const MAX_RATE_PERIOD_MS = 86_400_000;
const FALLBACK_KINDS = ['skill', 'cache', 'value'] as const;
const RATE_SCOPES: RateScope[] = ['skill', 'key', 'user'];

type Resilience = Pick<
  Contract,
  | 'effect'
  | 'timeout_ms'
  | 'total_timeout_ms'
  | 'retries'
  | 'idempotent'
  | 'fallback'
  | 'cache'
  | 'rate_limit'
  | 'concurrency'
>;

type Known = Pick<Contract, 'name' | 'implementation' | 'output_schema'>;

/** The keys that say how a skill is called, and what happens when it fails. */
export function readResilience(front: Entry, skill: Known): Resilience {
  const cache = readCache(front.get('cache'));
  const fallbacks = readList(front.get('fallback'), (entry) => {
    const fallback = readFallback(entry, skill);
    return fallback && { entry, fallback };
  });
  const onlyForReads = fallbacks.filter(({ fallback }) => fallback.kind !== 'skill');

  const { implementation } = skill;
  const looksLikeRead =
    cache !== undefined ||
    fallbacks.some(({ fallback }) => fallback.kind === 'value') ||
    implementation.kind === 'instructions' ||
    (implementation.kind === 'http' && implementation.method === 'GET');
  const effect =
    readChoice(front.get('effect'), ['read', 'write']) ?? (looksLikeRead ? 'read' : 'write');

  if (effect === 'write') {
    const message =
      'would answer a write that did not run. Remove it, or set `effect: read` if the skill changes nothing.';
    if (cache) front.get('cache').refuse(message);
    for (const { entry } of onlyForReads) entry.refuse(message);
  }

  return {
    effect,
    timeout_ms: readInteger(front.get('timeout_ms'), 1, MAX_TIMEOUT_MS) ?? 10_000,
    total_timeout_ms: readInteger(front.get('total_timeout_ms'), 1, MAX_TIMEOUT_MS),
    retries: readInteger(front.get('retries'), 0, 10) ?? 0,
    idempotent: readBoolean(front.get('idempotent')) ?? false,
    fallback: fallbacks.filter(({ entry }) => !entry.faulty).map(({ fallback }) => fallback),
    cache: effect === 'read' ? cache : undefined,
    rate_limit: readRateLimit(front.get('rate_limit')),
    concurrency: readConcurrency(front.get('concurrency')),
  };
}

function readCache(entry: Entry): Contract['cache'] {
  if (entry.value === false) return undefined;
  const ttl = entry.isMap ? required(entry.get('ttl'), 'ttl: 30s') : entry;
  if (entry.isMap) checkKeys(entry, ['ttl', 'scope']);
  const ttl_ms = readDuration(ttl);
  const scope = readChoice(entry.get('scope'), ['caller', 'shared']) ?? 'caller';
  return ttl_ms === undefined ? undefined : { ttl_ms, scope };
}

function readFallback(entry: Entry, skill: Known): Fallback | undefined {
  if (!entry.isMap) return skillFallback(entry, skill.name);
  const kind = FALLBACK_KINDS.find((key) => entry.keys.includes(key));
  if (kind === undefined) return valueFallback(entry, skill.output_schema);
  if (entry.keys.length > 1) {
    entry.refuse(
      `has other keys beside \`${kind}\`. Write several fallbacks as a list, and a static answer under \`value\`.`,
    );
    return undefined;
  }

  const detail = entry.get(kind);
  if (kind === 'value') return valueFallback(detail, skill.output_schema);
  if (kind === 'skill') return skillFallback(required(detail, 'skill: get_history'), skill.name);
  const max_age_ms = readDuration(required(detail, 'cache: 24h'));
  return max_age_ms === undefined ? undefined : { kind, max_age_ms };
}

function skillFallback(entry: Entry, ownName: string): Fallback | undefined {
  const skill = readText(entry, SKILL_NAME);
  if (skill === ownName) entry.refuse('names the skill itself. Name another, or use `retries`.');
  return skill === undefined ? undefined : { kind: 'skill', skill };
}

function valueFallback(entry: Entry, schema: JsonSchema | undefined): Fallback {
  const value = entry.value ?? null;
  refuseViolations(entry, compileOutput(schema)(value), 'output');
  return { kind: 'value', value };
}

function readRateLimit(entry: Entry): Contract['rate_limit'] {
  if (entry.isMap) checkKeys(entry, RATE_SCOPES);
  const written: [RateScope, Entry][] = entry.isMap
    ? RATE_SCOPES.map((scope) => [scope, entry.get(scope)])
    : [['skill', entry]];
  const rates = written.map(([scope, rate]) => [scope, readRate(rate)] as const);
  return Object.fromEntries(rates.filter(([, rate]) => rate !== undefined));
}

function readRate(entry: Entry): Rate | undefined {
  if (!entry.given) return undefined;
  const text = typeof entry.value === 'string' ? entry.value : '';
  const [, calls, period = ''] = /^([1-9]\d{0,8}) ?\/ ?(\w+)$/.exec(text) ?? [];
  const per_ms = parseDuration(period) ?? parseDuration(`1${period}`);
  if (per_ms && per_ms <= MAX_RATE_PERIOD_MS) return { calls: Number(calls), per_ms };
  entry.refuse(
    `cannot be ${quote(entry.value ?? null)}. Write calls per period of up to a day, such as 10/s, 600/min or 5/hour.`,
  );
  return undefined;
}

function readConcurrency(entry: Entry): Contract['concurrency'] {
  if (entry.isMap) checkKeys(entry, ['limit', 'queue']);
  const limit = readInteger(entry.isMap ? entry.get('limit') : entry, 1, 10_000) ?? 100;
  return { limit, queue: readInteger(entry.get('queue'), 0, 100_000) ?? 10 * limit };
}
