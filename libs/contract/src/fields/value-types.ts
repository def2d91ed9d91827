import type { JsonObject } from '#json';
import type { Entry } from '../reading/entry.js';
import {
  MAX_LIST_LENGTH,
  readBoolean,
  readChoice,
  readDuration,
  readInteger,
  readText,
  readTexts,
  type Syntax,
} from '../reading/values.js';

/** Pairs a reader with the JSON Schema that editors get. */
export interface ValueType<Value> {
  schema: JsonObject;
  read: (entry: Entry) => Value;
}

export const MAX_TIMEOUT_MS = 3_600_000;

export const boolean = { schema: { type: 'boolean' }, read: readBoolean };
export const duration = {
  schema: { type: 'string', examples: ['30s', '5m', '24h'] },
  read: readDuration,
};
export const timeout = integer(1, MAX_TIMEOUT_MS);

export function text(syntax?: Syntax): ValueType<string | undefined> {
  return { schema: textSchema(syntax), read: (entry) => readText(entry, syntax) };
}

export function texts(syntax?: Syntax): ValueType<string[]> {
  return { schema: listSchema(textSchema(syntax)), read: (entry) => readTexts(entry, syntax) };
}

export function integer(minimum: number, maximum: number): ValueType<number | undefined> {
  const read = (entry: Entry) => readInteger(entry, minimum, maximum);
  return { schema: { type: 'integer', minimum, maximum }, read };
}

export function choice<const Choice extends string>(
  ...choices: Choice[]
): ValueType<Choice | undefined> {
  return { schema: { enum: choices }, read: (entry) => readChoice(entry, choices) };
}

/** A number is read as text too. A pattern with Unicode classes is left out, as not all editors can run it. */
export function textSchema({ pattern }: Partial<Syntax> = {}): JsonObject {
  const type = pattern?.test('1.5') === false ? 'string' : ['string', 'number'];
  return pattern && !pattern.unicode ? { type, pattern: pattern.source } : { type };
}

export function stringSchema(description: string): JsonObject {
  return { description, type: 'string' };
}

/** A single item may be written without brackets. */
export function listSchema(items: JsonObject): JsonObject {
  return { anyOf: [{ type: 'array', maxItems: MAX_LIST_LENGTH, items }, items] };
}

/** A map with these keys and no others. */
export function objectSchema(
  properties: Record<string, JsonObject>,
  ...required: string[]
): JsonObject {
  return { type: 'object', required, properties, additionalProperties: false };
}

/** A map whose keys the author chooses. */
export function mapSchema(values = textSchema()): JsonObject {
  return { type: 'object', additionalProperties: values };
}
