import { findNodeAtLocation, parseTree } from 'jsonc-parser';
import { isJsonObject, mayBeRounded, parseJson, stringifyBigJson } from '#json';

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
  const parsed = parseJson(json);
  if (!parsed.ok && parsed.fault !== 'inexact') return undefined;
  const tree = parseTree(json);
  const node = tree && findNodeAtLocation(tree, path);
  return node && json.slice(node.offset, node.offset + node.length);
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
