import {
  isJsonObject,
  type Json,
  type JsonObject,
  mapChildren,
  mapValues,
  type Path,
  stringsIn,
} from '#json';
import type { JsonSchema } from '../contract.js';

export interface SchemaFault {
  path: Path;
  message: string;
}

/** Keywords whose schemas apply to the value itself. */
export const IN_PLACE = [
  'allOf',
  'anyOf',
  'oneOf',
  'not',
  'if',
  'then',
  'else',
  'dependentSchemas',
  'dependencies',
];

/** Keywords whose schemas apply to a value's fields or items. */
export const NESTING = [
  'properties',
  'patternProperties',
  'additionalProperties',
  'unevaluatedProperties',
  'propertyNames',
  'prefixItems',
  'items',
  'additionalItems',
  'unevaluatedItems',
  'contains',
];

export const DEFINING = ['$defs', 'definitions'];

const KEYED_BY_NAME = new Set([
  'properties',
  'patternProperties',
  'dependentSchemas',
  'dependencies',
  ...DEFINING,
]);

export function isSchema(value: Json | undefined): value is JsonSchema {
  return typeof value === 'boolean' || isJsonObject(value);
}

/** The schemas under these keywords, each with the steps that lead to it. */
export function subschemas(node: JsonObject, keywords: readonly string[]): [Path, JsonSchema][] {
  return keywords
    .filter((keyword) => node[keyword] !== undefined)
    .flatMap((keyword): [Path, Json | undefined][] => {
      const held = node[keyword];
      if (!Array.isArray(held) && !KEYED_BY_NAME.has(keyword)) return [[[keyword], held]];
      return Object.entries(held ?? {}).map(([step, child]) => [[keyword, step], child as Json]);
    })
    .filter((found): found is [Path, JsonSchema] => isSchema(found[1]));
}

export function schemasUnder(node: JsonObject, keywords: readonly string[]): JsonSchema[] {
  return subschemas(node, keywords).map(([, schema]) => schema);
}

/** A copy of the node, in which `map` has replaced each schema that it applies. */
export function mapSubschemas(
  node: JsonObject,
  map: (schema: JsonSchema) => JsonSchema,
): JsonObject {
  const mapOne = (held: Json): Json => (isSchema(held) ? map(held) : held);
  return mapValues(node, (held, keyword) => {
    if (!IN_PLACE.includes(keyword) && !NESTING.includes(keyword)) return held;
    const holdsSeveral = Array.isArray(held) || KEYED_BY_NAME.has(keyword);
    return holdsSeveral ? mapChildren(held, mapOne) : mapOne(held);
  });
}

/** A schema and all that `next` leads to from it, nearest first. It stops once it has over `limit`. */
export function reachableFrom(
  schema: Json | undefined,
  next: (node: JsonObject) => (Json | undefined)[],
  limit = Infinity,
): JsonObject[] {
  const found = new Set([schema].filter(isJsonObject));
  for (const node of found) {
    if (found.size > limit) break;
    for (const part of next(node)) if (isJsonObject(part)) found.add(part);
  }
  return [...found];
}

export function hasType(node: JsonObject, type: string): boolean {
  return stringsIn(node.type).includes(type);
}
