import type { FieldStyle } from '#contract';
import { isJsonObject, type Json, type JsonObject, mapValues, stringsIn } from '#json';
import { ImportError } from '../draft.js';
import { asList, asObject, asText } from '../loose.js';
import type { References } from '../schema/references.js';
import type { Context } from './api.js';
import { attachmentSchema, bestMedia, exampleOf, type Media } from './media.js';
import { queryStyle, shapeOf } from './styles.js';

const WHOLE_BODY = 'body';
const USUAL_TYPES = /^application\/(json|x-www-form-urlencoded)\b(?!-)|\*|\$\{|\{/;

/** Each is about the object as a whole, and would mean something else with parameters among its fields. */
const RULES_OF_THE_WHOLE = [
  'anyOf',
  'oneOf',
  'not',
  'if',
  'enum',
  'const',
  'patternProperties',
  'propertyNames',
  'minProperties',
  'maxProperties',
  'dependentRequired',
  'dependencies',
];

export interface RequestBody {
  /** The input's fields that make it up. */
  properties: JsonObject;
  required: string[];
  additionalProperties: Json;
  send: 'json' | 'form' | 'multipart' | 'text' | 'raw';
  /** The template of the one field that is the whole body, if there is such a field. */
  template?: string;
  contentType?: string;
  styles: Record<string, FieldStyle>;
  example: JsonObject;
}

export function requestBodyOf(context: Context): RequestBody | undefined {
  const { references, definition, method, notes } = context;
  const written = references.follow(definition.requestBody);
  const media = bestMedia(written.content, references);
  if (!media) return undefined;
  if (method === 'GET' || method === 'HEAD') {
    if (written.required === true)
      throw new ImportError(`It needs a body, which a ${method} cannot have.`);
    notes.add(`Its optional body is left out, as a ${method} cannot have one.`);
    return undefined;
  }
  const { kind, type } = media;
  if (kind === 'multipart') return multipartBody(media, context);
  if (kind === 'binary' || kind === 'events') return rawBody(media, written);

  // A body is always sent in UTF-8, so its type must not claim another charset.
  const contentType = type.replace(/charset=[^;]*/i, 'charset=utf-8');
  const sending = { send: kind, contentType: USUAL_TYPES.test(type) ? undefined : contentType };
  const example = exampleOf(media.definition, references);
  const fields = kind === 'text' ? undefined : fieldsOf(media.definition.schema, references);
  if (fields) {
    const styles = kind === 'form' ? formStyles(fields.properties, media, references) : {};
    return { ...fields, ...sending, styles, example: asObject(example) };
  }
  if (kind === 'form' && media.definition.encoding !== undefined) {
    notes.add(
      "The encoding of its form's fields is not carried: lists repeat their name, and objects are JSON.",
    );
  }
  return {
    properties: { [WHOLE_BODY]: wholeSchema(media, written, references) },
    required: written.required === true ? [WHOLE_BODY] : [],
    additionalProperties: false,
    template: `{${WHOLE_BODY}}`,
    ...sending,
    styles: {},
    example: example === undefined ? {} : { [WHOLE_BODY]: example },
  };
}

function multipartBody(media: Media, { references }: Context): RequestBody {
  const isForm = /^multipart\/form-data/i.test(media.type);
  const fields = isForm ? fieldsOf(media.definition.schema, references) : undefined;
  if (!fields) {
    throw new ImportError(
      `Its body is ${media.type}, and only a form with named fields can be sent. ` +
        'Write a handler for it, starting from "skillbus new".',
    );
  }
  const all = Object.entries(fields.properties);
  const texts = Object.fromEntries(all.filter(([, field]) => !isFile(field, references)));
  const properties = mapValues(fields.properties, (field, name) =>
    Object.hasOwn(texts, name) ? field : fileField(field, references),
  );
  const styles = formStyles(texts, media, references);
  return { ...fields, properties, send: 'multipart', styles, example: {} };
}

function fileField(field: Json, references: References): JsonObject {
  const file = attachmentSchema(asText(references.keyword(field, 'description')));
  const parts = references.closure(field, ['allOf', 'anyOf', 'oneOf']);
  return parts.some(({ items }) => items !== undefined) ? { type: 'array', items: file } : file;
}

/** An API that names one type may refuse any other, even for the same bytes. */
function rawBody({ type }: Media, written: JsonObject): RequestBody {
  const hasOneType = Object.keys(asObject(written.content)).length === 1 && !USUAL_TYPES.test(type);
  return {
    properties: { [WHOLE_BODY]: attachmentSchema(asText(written.description)) },
    required: [WHOLE_BODY],
    additionalProperties: false,
    send: 'raw',
    template: `{${WHOLE_BODY}}`,
    contentType: hasOneType ? type : undefined,
    styles: {},
    example: {},
  };
}

function isFile(field: Json, references: References): boolean {
  const partsOf = (schema: Json | undefined): JsonObject[] =>
    references.closure(schema, ['allOf', 'anyOf', 'oneOf']);
  return partsOf(field)
    .flatMap((part) => [part, ...partsOf(part.items)])
    .some(
      ({ type, format, contentMediaType }) =>
        type === 'file' || format === 'binary' || contentMediaType !== undefined,
    );
}

function wholeSchema(
  { kind, type, definition }: Media,
  written: JsonObject,
  references: References,
): JsonObject {
  const description = asText(written.description);
  const isDescribed = kind !== 'text' || references.keyword(definition.schema, 'type') === 'string';
  const schema = isDescribed
    ? asObject(definition.schema)
    : { type: 'string', description: `As ${type}.` };
  return { ...schema, ...(description !== '' && { description }), readOnly: false };
}

/** The fields of a body that is a plain object, so that they can stand beside the parameters. */
function fieldsOf(
  schema: Json | undefined,
  references: References,
): Pick<RequestBody, 'properties' | 'required' | 'additionalProperties'> | undefined {
  const parts = references.closure(schema);
  const isPlain = (part: JsonObject): boolean =>
    RULES_OF_THE_WHOLE.every((keyword) => part[keyword] === undefined) &&
    (part.type === undefined || stringsIn(part.type).includes('object')) &&
    (typeof part.$ref !== 'string' || references.closure(part, []).length > 1);
  if (!parts.every(isPlain) || !parts.some((part) => isJsonObject(part.properties)))
    return undefined;

  const required = [...new Set(parts.flatMap((part) => stringsIn(asList(part.required))))];
  const properties = new Map<string, Json>();
  for (const [name, field] of parts.flatMap((part) => Object.entries(asObject(part.properties)))) {
    const known = properties.get(name);
    properties.set(name, known === undefined ? field : { allOf: [known, field] });
  }
  for (const name of required.filter((each) => !properties.has(each))) properties.set(name, {});
  // Unless the document asks for other fields, a misspelt one is refused rather than sent.
  const additionalProperties = references.keyword(schema, 'additionalProperties') ?? false;
  if (properties.size === 0 && additionalProperties !== false) return undefined;
  return { properties: Object.fromEntries(properties), required, additionalProperties };
}

/** A field whose encoding names no style repeats its name if it is a list, and is JSON if an object. */
function formStyles(
  properties: JsonObject,
  { definition }: Media,
  references: References,
): Record<string, FieldStyle> {
  const styles = Object.entries(asObject(definition.encoding)).flatMap(
    ([name, written]): [string, FieldStyle][] => {
      const encoding = asObject(written);
      const isSent =
        Object.hasOwn(properties, name) &&
        references.keyword(properties[name], 'readOnly') !== true;
      if (!isSent || (encoding.style ?? encoding.explode) === undefined) return [];
      const style = queryStyle(encoding, shapeOf(properties[name], references));
      return style ? [[name, style]] : [];
    },
  );
  return Object.fromEntries(styles);
}
