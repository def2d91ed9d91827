import type { Contract, Fallback, JsonSchema } from '../contract.js';
import { KINDS } from '../kinds.js';
import { misspellingOf } from '../nearest-names.js';
import type { Entry } from '../reading/entry.js';
import { SKILL_NAME } from '../reading/syntax.js';
import { readDuration, readList, readText, required } from '../reading/values.js';
import { compileOutput } from '../schema/compile.js';
import { refuseViolations } from './examples.js';
import type { SkillReader } from './field.js';
import { record } from './record.js';
import { choice, duration, listSchema, textSchema } from './value-types.js';

const FALLBACK_KINDS = ['skill', 'cache', 'value'] as const;
const CACHE = record({
  ttl: { ...duration, suggested: '30s' },
  scope: choice('caller', 'shared'),
});

export const EFFECT = choice('read', 'write');
export const CACHE_SCHEMA = { anyOf: [{ const: false }, duration.schema, CACHE.schema] };
export const FALLBACK_SCHEMA = listSchema({
  anyOf: [
    textSchema(SKILL_NAME),
    {
      type: 'object',
      properties: { skill: textSchema(SKILL_NAME), cache: duration.schema, value: {} },
    },
  ],
});

/** These are read together: a cache or a fixed answer implies a read, and a write may have neither. */
export function readEffectRules(
  skill: SkillReader,
): Pick<Contract, 'effect' | 'cache' | 'fallback'> {
  const { front } = skill;
  const cache = readCache(front.get('cache'), skill);
  const fallbacks = readList(front.get('fallback'), (entry) => {
    const fallback = readFallback(entry, skill);
    return fallback && { entry, fallback };
  });
  const onlyForReads = fallbacks.filter(({ fallback }) => fallback.kind !== 'skill');

  const implementation = skill.get('implementation');
  const looksLikeRead =
    cache !== undefined ||
    fallbacks.some(({ fallback }) => fallback.kind === 'value') ||
    !KINDS[implementation.kind].executable ||
    (implementation.kind === 'http' && ['GET', 'HEAD'].includes(implementation.method));
  const effect = EFFECT.read(front.get('effect')) ?? (looksLikeRead ? 'read' : 'write');

  if (effect === 'write') {
    const message =
      'would answer a write that did not run. Remove it, or set `effect: read` if the skill changes nothing.';
    if (cache) front.get('cache').refuse(message);
    for (const { entry } of onlyForReads) entry.refuse(message);
  }

  return {
    effect,
    fallback: fallbacks.filter(({ entry }) => !entry.faulty).map(({ fallback }) => fallback),
    cache: effect === 'read' ? cache : undefined,
  };
}

function readCache(entry: Entry, skill: SkillReader): Contract['cache'] {
  if (entry.value === false) return undefined;
  const written = entry.isMap ? CACHE.readKeys(entry, skill) : undefined;
  const ttl_ms = written ? written.ttl : readDuration(entry);
  return ttl_ms === undefined ? undefined : { ttl_ms, scope: written?.scope ?? 'caller' };
}

function readFallback(entry: Entry, skill: SkillReader): Fallback | undefined {
  if (!entry.isMap) return skillFallback(entry, skill.get('name'));
  const kind = FALLBACK_KINDS.find((key) => entry.keys.includes(key));
  if (kind === undefined) {
    const meant = entry.keys.length === 1 && misspellingOf(entry.keys.join(), FALLBACK_KINDS);
    if (meant) entry.warn(`is read as a static answer. Did you mean \`${meant}\`?`);
    return valueFallback(entry, skill.get('output_schema'));
  }
  if (entry.keys.length > 1) {
    entry.refuse(
      `has other keys beside \`${kind}\`. Write several fallbacks as a list, and a static answer under \`value\`.`,
    );
    return undefined;
  }

  const detail = entry.get(kind);
  if (kind === 'value') return valueFallback(detail, skill.get('output_schema'));
  if (kind === 'skill')
    return skillFallback(required(detail, 'skill: get_history'), skill.get('name'));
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
