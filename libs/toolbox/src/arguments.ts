import { findNodeAtLocation, parseTree } from 'jsonc-parser';
import { isJsonObject, parseJson } from '#json';

/** Arguments that an SDK has parsed. An id that parsing has rounded is still too large for the mesh to take. */
export function argumentsText(parsed: unknown): string {
  return JSON.stringify(parsed ?? {});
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
  const inner = textAt(json, [field]);
  if (inner === undefined) return undefined;
  const whole: unknown = JSON.parse(json);
  return isJsonObject(whole) && Object.keys(whole).length === 1 ? inner : undefined;
}
