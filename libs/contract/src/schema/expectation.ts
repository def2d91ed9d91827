import { isJsonObject, type Json, type JsonObject, jsonTypeOf, parseJson, stringsIn } from '#json';
import type { Expected, JsonSchema } from '../contract.js';
import { quote, quoteAll, shorten } from '../messages.js';
import { misspellingOf } from '../nearest-names.js';
import { FORMAT_EXAMPLES } from './ajv.js';
import { isAttachmentSchema } from './attachments.js';
import type { SchemaGraph } from './graph.js';
import { schemasUnder } from './subschemas.js';

const MAX_CORRECTED_LENGTH = 70;

const count = (limit: Json, noun: string): string =>
  `${quote(limit)} ${noun}${limit === 1 ? '' : 's'}`;

/** What each keyword asks of a value, to follow the word "must". */
const LIMIT_PHRASES: Record<string, (limit: Json) => string> = {
  minimum: (limit) => `be at least ${quote(limit)}`,
  maximum: (limit) => `be at most ${quote(limit)}`,
  exclusiveMinimum: (limit) => `be more than ${quote(limit)}`,
  exclusiveMaximum: (limit) => `be less than ${quote(limit)}`,
  multipleOf: (divisor) => `be a multiple of ${quote(divisor)}`,
  minLength: (limit) => `have at least ${count(limit, 'character')}`,
  maxLength: (limit) => `have at most ${count(limit, 'character')}`,
  pattern: (source) => `match the pattern ${shorten(source as string, 200)}`,
  format: (name) => {
    const [, example] = [...FORMAT_EXAMPLES].find(([known]) => known === name) ?? [];
    return `have the format ${quote(name)}${example ? `, such as ${quote(example)}` : ''}`;
  },
  minItems: (limit) => `have at least ${count(limit, 'item')}`,
  maxItems: (limit) => `have at most ${count(limit, 'item')}`,
  uniqueItems: () => 'hold no item twice',
  minProperties: (limit) => `have at least ${count(limit, 'field')}`,
  maxProperties: (limit) => `have at most ${count(limit, 'field')}`,
};

/** The keywords that limit a value of one type, and hold no schema. */
export const LIMIT_KEYWORDS = Object.keys(LIMIT_PHRASES);

/** The `LIMIT_KEYWORDS` that the schema sets. */
export function limitsOf(node: JsonObject, keep: (keyword: string) => boolean): JsonObject {
  const set = LIMIT_KEYWORDS.flatMap((keyword): [string, Json][] => {
    const limit = node[keyword];
    return limit !== undefined && limit !== false && keep(keyword) ? [[keyword, limit]] : [];
  });
  return Object.fromEntries(set);
}

export function describeLimits(node: JsonObject): string[] {
  const limits = Object.entries(limitsOf(node, () => true));
  return limits.flatMap(([keyword, limit]) => LIMIT_PHRASES[keyword]?.(limit) ?? []);
}

/** The values or the types that the schemas take. Undefined if they mix the two. */
export function expectedOf(graph: SchemaGraph, schemas: JsonSchema[]): Expected | undefined {
  const choices = schemas.flatMap((schema) => alternativesOf(graph, schema));
  const values = choices.map(allowedValues);
  if (values.every((some) => some.length > 0)) return { enum: [...new Set(values.flat())] };
  const types = choices.map(allowedTypes);
  const isByType = values.flat().length === 0 && types.every((some) => some.length > 0);
  return isByType ? { type: [...new Set(types.flat())] } : undefined;
}

/** What fits any one of the schemas, such as `a string or null`. */
export function describeExpected(graph: SchemaGraph, schemas: JsonSchema[]): string {
  const choices = schemas.flatMap((schema) => alternativesOf(graph, schema));
  const values = [...new Set(choices.flatMap(allowedValues))];
  const phrases = choices.filter((parts) => allowedValues(parts).length === 0).map(describeType);
  if (values.length > 0)
    phrases.unshift(`${values.length > 1 ? 'one of ' : ''}${quoteAll(values)}`);
  return [...new Set(phrases)].join(' or ');
}

/** The type of a value, such as `a string`. */
export function kindOf(value: Json): string {
  return withArticle(jsonTypeOf(value));
}

/** What the sender may have meant by a value, for the caller to try against the schema. */
export function corrections(graph: SchemaGraph, schemas: JsonSchema[], value: Json): Json[] {
  if (Array.isArray(value)) return value.length === 1 ? value.filter(isScalar) : [];
  if (isJsonObject(value) || value === null) return [];
  if (typeof value !== 'string') return [String(value), [value]];
  if (value.length > MAX_CORRECTED_LENGTH) return [];

  const text = value.trim();
  const parsed = parseJson(/^(true|false|null)$/i.test(text) ? text.toLowerCase() : text);
  const choices = schemas.flatMap((schema) => alternativesOf(graph, schema));
  if (text.startsWith('att_') && choices.flat().some(isAttachmentSchema)) {
    return [{ attachment_id: text }];
  }
  const spelt = misspellingOf(text, stringsIn(choices.flatMap(allowedValues)));
  return [text, parsed.ok ? parsed.value : undefined, spelt, [value]].filter(
    (guess) => guess !== undefined,
  );
}

export function allowedValues(parts: JsonObject[]): Json[] {
  const listing = parts.find((node) => node.const !== undefined || Array.isArray(node.enum));
  if (!listing) return [];
  return listing.const === undefined ? (listing.enum as Json[]) : [listing.const];
}

/** For each branch that a value may take, the parts that it must then fit. */
function alternativesOf(graph: SchemaGraph, schema: JsonSchema): JsonObject[][] {
  const parts = graph.certain(schema);
  const branches = parts.flatMap((node) => schemasUnder(node, ['anyOf', 'oneOf']));
  if (branches.length === 0) return [parts];
  return branches.map((branch) => [...graph.certain(branch), ...parts]);
}

function allowedTypes(parts: JsonObject[]): string[] {
  return stringsIn(parts.find((node) => node.type !== undefined)?.type);
}

function describeType(parts: JsonObject[]): string {
  const noun = allowedTypes(parts).map(withArticle).join(' or ') || 'a value';
  const demands = parts.flatMap(describeLimits);
  return demands.length > 0 ? `${noun} (it must ${demands.join(' and ')})` : noun;
}

function withArticle(type: string): string {
  if (type === 'null') return type;
  return /^[aio]/.test(type) ? `an ${type}` : `a ${type}`;
}

function isScalar(value: Json): boolean {
  return typeof value !== 'object';
}
