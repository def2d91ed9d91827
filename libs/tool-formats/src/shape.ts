import {
  isAttachmentSchema,
  type JsonSchema,
  LIMIT_KEYWORDS,
  type Outline,
  outlineOf,
} from '#contract';
import { type JsonObject, stringsIn } from '#json';
import type { Shape } from '#protocol';
import { pick } from './schema/plain-schema.js';

const VALUE_LIMITS = LIMIT_KEYWORDS.filter((keyword) => !keyword.endsWith('Properties'));
const RULES = ['default', 'sensitive', 'deprecated', ...VALUE_LIMITS];

export function shapeOf(schema: JsonSchema): Shape {
  return fromOutline(outlineOf(schema));
}

function fromOutline({ keywords, types, values, fields, items, choices }: Outline): Shape {
  const shape = {
    types,
    values,
    description: typeof keywords.description === 'string' ? keywords.description : undefined,
    rules: pick(keywords, RULES),
    fields: fields.map((field) => ({
      name: field.name,
      required: field.required,
      ...fromOutline(field),
    })),
    items: items && fromOutline(items),
    choices: choices.map(fromOutline),
  };
  if (!isAttachmentSchema(keywords)) return shape;
  return {
    ...shape,
    types: types.map((type) => (type === 'object' ? 'attachment' : type)),
    rules: { ...shape.rules, ...boundsOf(fields) },
    fields: [],
  };
}

/** An attachment's bounds as its author wrote them, from the rules that they became. */
function boundsOf(fields: Outline['fields']): JsonObject {
  const [size, type] = ['size', 'media_type'].map((name) =>
    fields.find((each) => each.name === name),
  );
  const media_types = [type ?? [], type?.choices ?? []]
    .flat()
    .flatMap(({ values, keywords }) => [
      ...stringsIn(values),
      ...stringsIn(keywords.pattern).map((pattern) => `${pattern.slice(1)}*`),
    ]);
  const max_size = size?.keywords.maximum;
  return {
    ...(max_size !== undefined && { max_size }),
    ...(media_types.length > 0 && { media_types: [...new Set(media_types)] }),
  };
}
