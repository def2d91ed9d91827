import { isJsonObject, type Json } from '#json';

const MASK = '[redacted]';
/** A shorter value is hidden only where it stands alone, as it turns up in other text by chance. */
const MIN_SEARCHED_LENGTH = 4;

/** Hides sensitive input that a skill gave back in a field which is not marked as sensitive. */
export function withoutEchoes(value: Json, hidden: string[]): Json {
  if (hidden.length === 0 || value === null || typeof value === 'boolean') return value;
  if (Array.isArray(value)) return value.map((item) => withoutEchoes(item, hidden));
  if (isJsonObject(value)) {
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [
        echoesAny(key, hidden) ? MASK : key,
        withoutEchoes(item, hidden),
      ]),
    );
  }
  return echoesAny(String(value), hidden) ? MASK : value;
}

function echoesAny(text: string, hidden: string[]): boolean {
  return hidden.some((each) =>
    each.length < MIN_SEARCHED_LENGTH ? text === each : text.includes(each),
  );
}
