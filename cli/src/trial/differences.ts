import { shorten } from '#contract';
import { isJsonObject, type Json, pointerTo } from '#json';

const MAX_SHOWN_LENGTH = 120;

export interface Difference {
  /** A JSON pointer. */
  path: string;
  expected?: Json;
  actual?: Json;
}

/** Where a value departs from what is expected. It may have further fields, but no further items. */
export function differences(
  expected: Json | undefined,
  actual: Json | undefined,
  path: (string | number)[] = [],
): Difference[] {
  if (isJsonObject(expected) && isJsonObject(actual)) {
    return Object.entries(expected).flatMap(([name, field]) =>
      differences(field, Object.hasOwn(actual, name) ? actual[name] : undefined, [...path, name]),
    );
  }
  if (Array.isArray(expected) && Array.isArray(actual) && expected.length === actual.length) {
    return expected.flatMap((item, index) => differences(item, actual[index], [...path, index]));
  }
  return expected === actual ? [] : [{ path: pointerTo(path), expected, actual }];
}

export function shown(value: Json | undefined): string {
  return value === undefined ? 'missing' : shorten(JSON.stringify(value), MAX_SHOWN_LENGTH);
}
