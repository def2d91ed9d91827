import { isJsonObject, type Json, type JsonObject, mapChildren } from '#json';
import type { Side } from '../compare/difference.js';
import type { JsonSchema } from '../contract.js';
import type { Entry } from '../reading/entry.js';
import { ATTACHMENT_KEYWORD } from '../schema/attachments.js';
import { indexSchema } from '../schema/references.js';

export const ATTACHMENT_BOUNDS = ['max_size', 'media_types'];

export const ATTACHMENT_REFERENCE = 'skillbus:attachment';
const KEPT_KEYWORDS = ['description', 'title', 'sensitive', '$comment', '$schema'];
const KEYWORDS = ['$ref', 'type', 'required', ...ATTACHMENT_BOUNDS, ...KEPT_KEYWORDS];
const MEDIA_TYPE = /^[a-z]+\/(\*|[\w.+-]+)$/;
const UNIT_BYTES: Record<string, number> = {
  b: 1,
  kb: 1e3,
  mb: 1e6,
  gb: 1e9,
  kib: 2 ** 10,
  mib: 2 ** 20,
  gib: 2 ** 30,
};

/**
 * Writes each attachment out as plain JSON Schema, with its bounds as rules for its `size` and
 * `media_type`. So checks, comparisons and other people's tools need to know nothing of the type.
 */
export function expandAttachments(schema: JsonSchema, entry: Entry, side: Side): JsonSchema {
  if (!JSON.stringify(schema).includes('attachment"')) return schema;
  const { paths } = indexSchema(schema);
  const expand = (node: Json): Json => {
    if (!isJsonObject(node)) return mapChildren(node, expand);
    const path = paths.get(node);
    const isAttachment = node.$ref === ATTACHMENT_REFERENCE || node.type === 'attachment';
    return path && isAttachment
      ? attachmentSchema(node, entry.nearest(path), side)
      : mapChildren(node, expand);
  };
  return expand(schema) as JsonSchema;
}

function attachmentSchema(written: JsonObject, entry: Entry, side: Side): JsonObject {
  for (const key of Object.keys(written).filter((each) => !KEYWORDS.includes(each))) {
    entry.get(key).refuse('does not apply to an attachment. Use `max_size` or `media_types`.');
  }
  const properties = {
    attachment_id: {
      type: 'string',
      description: 'The id that the file got when it was uploaded.',
    },
    name: { type: 'string' },
    media_type: { type: 'string', ...mediaTypeRule(entry.get('media_types')) },
    size: { type: 'integer', ...sizeRule(entry.get('max_size')) },
  };
  return {
    type: 'object',
    [ATTACHMENT_KEYWORD]: true,
    ...Object.fromEntries(Object.entries(written).filter(([key]) => KEPT_KEYWORDS.includes(key))),
    properties,
    required: side === 'input' ? ['attachment_id'] : Object.keys(properties),
    additionalProperties: false,
  };
}

function sizeRule(entry: Entry): JsonObject {
  if (!entry.given) return {};
  const written = typeof entry.value === 'number' ? `${entry.value} B` : entry.value;
  const [, amount, unit = ''] =
    (typeof written === 'string' ? /^(\d+(?:\.\d+)?) ?([kmg]i?b|b)$/i.exec(written) : null) ?? [];
  const maximum = Math.floor(Number(amount) * (UNIT_BYTES[unit.toLowerCase()] ?? NaN));
  if (Number.isSafeInteger(maximum)) return { maximum };
  entry.refuse('is not a size. Write a number of bytes, or a size such as 500kB, 10MB or 1GiB.');
  return {};
}

function mediaTypeRule(entry: Entry): JsonObject {
  const types = entry.items().flatMap((item) => {
    const type = typeof item.value === 'string' ? item.value.toLowerCase() : '';
    if (MEDIA_TYPE.test(type)) return [type];
    item.refuse('is not a media type. Write one such as application/pdf or image/*.');
    return [];
  });
  const exact = types.filter((type) => !type.endsWith('*'));
  const rules: JsonObject[] = [
    ...(exact.length > 0 ? [{ enum: exact }] : []),
    ...types.flatMap((type) => (type.endsWith('*') ? { pattern: `^${type.slice(0, -1)}` } : [])),
  ];
  return rules.length > 1 ? { anyOf: rules } : (rules[0] ?? {});
}
