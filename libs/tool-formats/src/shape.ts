import {
  attachmentBoundsOf,
  isAttachmentSchema,
  type JsonSchema,
  LIMIT_KEYWORDS,
  type Outline,
  outlineOf,
} from '#contract';
import type { Shape } from '#protocol';
import { pick } from './schema/plain-schema.js';

const VALUE_LIMITS = LIMIT_KEYWORDS.filter((keyword) => !keyword.endsWith('Properties'));
const RULES = ['default', 'sensitive', 'deprecated', ...VALUE_LIMITS];

export function shapeOf(schema: JsonSchema): Shape {
  return fromOutline(outlineOf(schema));
}

function fromOutline(outline: Outline): Shape {
  const { keywords, types, values, fields, items, choices } = outline;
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
    rules: { ...shape.rules, ...attachmentBoundsOf(outline) },
    fields: [],
  };
}
