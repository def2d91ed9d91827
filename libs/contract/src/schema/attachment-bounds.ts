import { type JsonObject, stringsIn } from '#json';
import type { Outline } from './outline.js';

/** An attachment's bounds as its author wrote them, from the rules that they became. */
export function attachmentBoundsOf({ fields }: Outline): JsonObject {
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
