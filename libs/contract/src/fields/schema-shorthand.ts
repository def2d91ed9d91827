import { isJsonObject, type Json, type JsonObject, stringsIn } from '#json';
import type { Side } from '../compare/difference.js';
import type { JsonSchema } from '../contract.js';
import { quote } from '../messages.js';
import { misspellingOf } from '../nearest-names.js';
import type { Entry } from '../reading/entry.js';
import { LIMIT_KEYWORDS } from '../schema/expectation.js';
import { JSON_TYPES, schemaFaults } from '../schema/schema-faults.js';
import { NESTING } from '../schema/subschemas.js';
import { ATTACHMENT_BOUNDS, expandAttachments } from './attachment-type.js';

const MAX_SCHEMA_LENGTH = 256 * 1024;
const SCHEMA_MARKS = ['$schema', '$ref', 'allOf', 'anyOf', 'oneOf', 'not'];
const SHAPING_KEYWORDS = [...SCHEMA_MARKS, 'type', 'enum', 'const'];
const FIELD_KEYWORDS = [
  ...SHAPING_KEYWORDS,
  ...NESTING,
  ...LIMIT_KEYWORDS,
  ...['required', 'default', 'description', 'title', 'example', 'examples', 'sensitive'],
];

/** Reads a schema in either notation. Undefined when it is left out or has a fault. */
export function readSchema(entry: Entry, side: Side): JsonSchema | undefined {
  if (!entry.given) return undefined;
  if (JSON.stringify(entry.value).length > MAX_SCHEMA_LENGTH) {
    entry.refuse('is over 256 KiB. Shorten it, or split the skill.');
    return undefined;
  }
  const schema = expandAttachments(expand(entry, side), entry, side);
  for (const { path, message } of schemaFaults(schema)) entry.nearest(path).refuse(message);
  return entry.faulty ? undefined : schema;
}

function expand(entry: Entry, side: Side): JsonSchema {
  const { value } = entry;
  if (typeof value === 'boolean') return value;
  if (typeof value === 'string') return shorthand(entry, value);
  if (!isJsonObject(value)) {
    entry.refuse('is not a schema. Write a map of fields, such as `city: string`, or JSON Schema.');
    return true;
  }
  if (isJsonSchema(value)) return value;
  if (value.properties !== undefined) {
    entry
      .get('properties')
      .refuse('could be JSON Schema or a field of that name. Add `type: object` beside it.');
    return true;
  }
  if (typeof value.type === 'string' && entry.keys.length === 1) {
    entry.warn('is read as an object with a field named "type". For a bare value, add `$schema`.');
  }
  return mapOfFields(entry, side);
}

function isJsonSchema(value: JsonObject): boolean {
  const isContainer = stringsIn(value.type).some((type) => ['object', 'array'].includes(type));
  return isContainer || SCHEMA_MARKS.some((mark) => value[mark] !== undefined);
}

function mapOfFields(entry: Entry, side: Side): JsonObject {
  const fields = entry.keys.map((name) => [name, field(entry.get(name), side)] as const);
  const required = entry.keys.filter((name) => {
    const stated = entry.get(name).get('required').value;
    return typeof stated === 'boolean'
      ? stated
      : entry.get(name).get('default').value === undefined;
  });
  return {
    type: 'object',
    properties: Object.fromEntries(fields),
    ...(required.length > 0 && { required }),
    ...(side === 'input' && { additionalProperties: false }),
  };
}

function field(entry: Entry, side: Side): JsonObject {
  const { value } = entry;
  if (typeof value === 'string') return shorthand(entry, value);
  if (!isJsonObject(value)) {
    entry.refuse('needs a type. Write one such as `string`, `enum[a, b]` or `{ type: integer }`.');
    return {};
  }

  const unknown = entry.keys.filter((key) => !FIELD_KEYWORDS.includes(key));
  const shaped = SHAPING_KEYWORDS.some((keyword) => value[keyword] !== undefined);
  if (!shaped && unknown.some((key) => misspellingOf(key, FIELD_KEYWORDS) === undefined)) {
    return mapOfFields(entry, side);
  }
  for (const key of unknown) {
    const meant = misspellingOf(key, FIELD_KEYWORDS);
    // A misspelt `sensitive` is reported for both notations, with the schema's other faults.
    if (meant && meant !== 'sensitive') {
      entry.get(key).refuse(`is not a keyword. Did you mean \`${meant}\`?`);
    }
  }

  const { type, ...rest } = value;
  const schema =
    typeof type === 'string' ? { ...shorthand(entry.get('type'), type), ...rest } : { ...value };
  if (typeof schema.required === 'boolean') delete schema.required;
  if (type === 'attachment[]') return withBoundsOnItems(schema);
  if (typeof value.items === 'string' || isJsonObject(value.items)) {
    schema.items = field(entry.get('items'), side);
  }
  if (isJsonObject(value.properties)) Object.assign(schema, nestedProperties(entry, side));
  return schema;
}

function withBoundsOnItems(list: JsonObject): JsonObject {
  const pick = (isBound: boolean): JsonObject =>
    Object.fromEntries(
      Object.entries(list).filter(([key]) => ATTACHMENT_BOUNDS.includes(key) === isBound),
    );
  return { ...pick(false), items: { type: 'attachment', ...pick(true) } };
}

/** Under `properties`, JSON Schema's rule holds: a field is optional unless it is said not to be. */
function nestedProperties(entry: Entry, side: Side): JsonObject {
  const properties = entry.get('properties');
  const fields = properties.keys.map((name): [string, Json] => {
    const child = properties.get(name);
    return [name, typeof child.value === 'boolean' ? child.value : field(child, side)];
  });
  const marked = properties.keys.filter(
    (name) => properties.get(name).get('required').value === true,
  );
  const required = [...new Set([...stringsIn(entry.get('required').value), ...marked])];
  return { properties: Object.fromEntries(fields), ...(marked.length > 0 && { required }) };
}

function shorthand(entry: Entry, written: string): JsonObject {
  const text = written.trim();
  if (JSON_TYPES.includes(text) || text === 'attachment') return { type: text };
  if (text === 'any') return {};
  if (/^\w+\[\]$/.test(text) && text !== 'enum[]') {
    return { type: 'array', items: shorthand(entry, text.slice(0, -2)) };
  }
  const listed = /^enum ?\[(.*)\]$/s.exec(text)?.[1]?.split(/[,，]/);
  const values = listed?.map((value) => value.trim().replace(/^(["'])(.*)\1$/, '$2'));
  if (values && !values.includes('')) return { type: 'string', enum: [...new Set(values)] };

  entry.refuse(
    `has the unknown type ${quote(text)}. Use string, number, integer, boolean, object, array, any, attachment, a list such as string[], or enum[a, b].`,
  );
  return {};
}
