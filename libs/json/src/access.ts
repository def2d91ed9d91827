import { isJsonObject, type Json, type JsonObject } from './json.js';
import type { Path } from './pointer.js';

/** A field or item. Inherited names such as `constructor` are not fields. */
export function childOf(value: Json | undefined, step: string | number): Json | undefined {
  if (typeof value !== 'object' || value === null || !Object.hasOwn(value, step)) return undefined;
  return (value as JsonObject)[step];
}

export function valueAt(root: Json, path: Path): Json | undefined {
  return path.reduce<Json | undefined>(childOf, root);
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

export function mapValues<From, To, Name extends string = string>(
  fields: Record<Name, From>,
  map: (value: From, name: Name) => To,
): Record<Name, To> {
  const entries = Object.entries(fields) as [Name, From][];
  return Object.fromEntries(entries.map(([name, held]) => [name, map(held, name)])) as Record<
    Name,
    To
  >;
}
