import type { FieldStyle } from '#contract';
import { type BigJson, isJsonObject, mapValues, stringifyBigJson } from '#json';
import { asText, type Placeholder, refuse } from './templates.js';

export type NameValue = [name: string, value: string];

type Styles = Record<string, FieldStyle>;
type Field = Extract<Placeholder, { kind: 'field' }>;

const SEPARATORS = new Map<FieldStyle | undefined, string>([
  ['comma', ','],
  ['space', ' '],
  ['pipe', '|'],
]);

/** Turns each field whose style makes one text of it into that text. */
export function withJoinedFields(input: BigJson, styles: Styles): BigJson {
  if (!isJsonObject(input)) return input;
  return mapValues<BigJson, BigJson>(input, (value, name) => {
    if (value === null) return value;
    if (styles[name] === 'json') return stringifyBigJson(value);
    const separator = SEPARATORS.get(styles[name]);
    return separator ? joined(value, separator, { kind: 'field', name }) : value;
  });
}

/** A field as pairs of a query or a form. Without a style a list repeats its name. Null is left out. */
export function entriesFor(
  name: string,
  value: BigJson,
  field: Field,
  styles: Styles = {},
): NameValue[] {
  const style = styles[field.name];
  if (style === 'deep') return bracketed(name, value, field);
  if (style === 'spread' && isJsonObject(value)) {
    return Object.entries(value).flatMap(([key, inner]) => entriesFor(key, inner, field));
  }
  const items = Array.isArray(value) ? value : [value];
  return items.filter((item) => item !== null).map((item) => [name, asText(item, field)]);
}

function joined(value: BigJson, separator: string, field: Field): BigJson {
  if (typeof value !== 'object' || value === null) return value;
  const items = Array.isArray(value)
    ? value.filter((item) => item !== null)
    : Object.entries(value).flatMap((pair) => (pair[1] === null ? [] : pair));
  const texts = items.map((item) => asText(item, field));
  if (texts.some((text) => text.includes(separator))) {
    throw refuse(field, `is sent with "${separator}" between its items, so no item can hold one`);
  }
  return texts.length > 0 ? texts.join(separator) : null;
}

function bracketed(name: string, value: BigJson, field: Field): NameValue[] {
  if (value === null) return [];
  if (typeof value !== 'object') return [[name, asText(value, field)]];
  return Object.entries(value).flatMap(([key, inner]) => {
    if (/[[\]]/.test(key)) throw refuse(field, 'cannot have a key with a square bracket');
    return bracketed(`${name}[${key}]`, inner, field);
  });
}
