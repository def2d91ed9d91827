import { ATTACHMENT_REFERENCE } from '#contract';
import type { Json, JsonObject } from '#json';
import { asObject } from '../loose.js';
import type { References } from '../schema/references.js';

export type MediaKind = 'json' | 'form' | 'text' | 'events' | 'multipart' | 'binary';

export interface Media {
  type: string;
  kind: MediaKind;
  definition: JsonObject;
}

/** The first that fits decides. Those that a skill serves best come first. */
const KINDS: [MediaKind, RegExp][] = [
  ['json', /^(\w+\/([\w.-]+\+|\*\+|x-amz-)?json(-[\d.]+)?|\*\/\*|application\/\*)$/],
  ['form', /^application\/x-www-form-urlencoded$/],
  ['text', /^text\/(?!event-stream)|[/+-](xml|yaml|ndjson|jsonl|graphql|javascript|jwt|sql)$/],
  ['multipart', /^multipart\//],
  ['events', /^text\/event-stream$/],
  ['binary', /^/],
];

/** Of the media types under a `content` key, the one that a skill serves best. */
export function bestMedia(content: Json | undefined, references: References): Media | undefined {
  const offered = Object.entries(asObject(content)).map(([type, written]) => {
    const definition = references.follow(written);
    const essence = type.replace(/;.*/s, '').trim().toLowerCase();
    const isFile =
      essence.includes('*') && references.keyword(definition.schema, 'format') === 'binary';
    const rank = KINDS.findIndex(([kind, pattern]) =>
      isFile ? kind === 'binary' : pattern.test(essence),
    );
    const order = essence === 'application/json' ? -1 : rank;
    return { type, kind: KINDS[rank]?.[0] ?? 'binary', definition, order };
  });
  return offered.sort((a, b) => a.order - b.order)[0];
}

/** The first example of a parameter or a media type, or else of its schema. */
export function exampleOf(holder: JsonObject, references: References): Json | undefined {
  const [named] = Object.values(asObject(holder.examples));
  const { schema } = holder;
  return (
    holder.example ?? references.keyword(named, 'value') ?? references.keyword(schema, 'example')
  );
}

export function attachmentSchema(description: string): JsonObject {
  return { $ref: ATTACHMENT_REFERENCE, ...(description !== '' && { description }) };
}
