import { isJsonObject, type Json, type JsonObject } from '#json';
import type { JsonSchema } from '../contract.js';

export type Path = readonly (string | number)[];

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
  const entries = Object.entries(node).map(([keyword, held]): [string, Json] => {
    if (!IN_PLACE.includes(keyword) && !NESTING.includes(keyword)) return [keyword, held];
    const holdsSeveral = Array.isArray(held) || KEYED_BY_NAME.has(keyword);
    return [keyword, holdsSeveral ? mapChildren(held, mapOne) : mapOne(held)];
  });
  return Object.fromEntries(entries);
}

/** A field or item. Inherited names such as `constructor` are not fields. */
export function childOf(value: Json | undefined, step: string | number): Json | undefined {
  if (typeof value !== 'object' || value === null || !Object.hasOwn(value, step)) return undefined;
  return (value as JsonObject)[step];
}

export function valueAt(root: Json, path: Path): Json | undefined {
  return path.reduce<Json | undefined>(childOf, root);
}

export function stepsOf(pointer: string): string[] {
  const steps = pointer.split('/').slice(1);
  return steps.map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
}

export function keysOf(value: Json | undefined): string[] {
  return isJsonObject(value) ? Object.keys(value) : [];
}

export function stringsIn(value: Json | undefined): string[] {
  return [value].flat(1).filter((item) => typeof item === 'string');
}

export function copyOf<Value extends Json>(value: Value): Value {
  return typeof value === 'object' ? (JSON.parse(JSON.stringify(value)) as Value) : value;
}

/** Replaces fields or items without mutating, and returns the same value when none changed. */
export function mapChildren(value: Json, map: (child: Json, step: string | number) => Json): Json {
  if (Array.isArray(value)) {
    const items = value.map(map);
    return items.some((item, index) => item !== value[index]) ? items : value;
  }
  if (!isJsonObject(value)) return value;
  const fields = Object.entries(value).map(([name, field]) => [name, map(field, name)] as const);
  return fields.some(([name, field]) => field !== value[name]) ? Object.fromEntries(fields) : value;
}
