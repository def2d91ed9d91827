import { type Node, parseTree } from 'jsonc-parser';
import { isJsonObject, MAX_JSON_DEPTH, mayBeRounded, parseJson, stringifyBigJson } from '#json';

/**
 * Arguments that an SDK has parsed. A number that parsing may have rounded is written with a
 * fraction that no number of its size can hold, so that the mesh refuses it and asks for a string.
 */
export function argumentsText(parsed: unknown): string {
  return stringifyBigJson(parsed ?? {}, (value) =>
    mayBeRounded(value) ? `${BigInt(value)}.5` : value.toExponential(),
  );
}

/** A value within JSON text, exactly as it was written. Undefined if the text is not well formed. */
export function textAt(json: string, path: string[]): string | undefined {
  const parsed = parseJson(json, () => 'number', MAX_JSON_DEPTH + path.length);
  if (!parsed.ok) return undefined;
  const node = path.reduce(fieldOf, parseTree(json));
  return node && json.slice(node.offset, node.offset + node.length);
}

/** Of duplicate keys the last one counts, as in `JSON.parse`. */
function fieldOf(node: Node | undefined, name: string): Node | undefined {
  const fields = node?.type === 'object' ? node.children : undefined;
  return fields?.findLast(({ children }) => children?.[0]?.value === name)?.children?.[1];
}

/** The value of an object's only field, as it was written, if the field has this name. */
export function unwrapped(json: string, field: string): string | undefined {
  // The first field's name usually settles it, and finding a value's text is slow.
  const [, first = field] = /^\s*\{\s*"([^"\\]*)"/.exec(json) ?? [];
  const inner = first === field ? textAt(json, [field]) : undefined;
  if (inner === undefined) return undefined;
  const whole: unknown = JSON.parse(json);
  return isJsonObject(whole) && Object.keys(whole).length === 1 ? inner : undefined;
}
