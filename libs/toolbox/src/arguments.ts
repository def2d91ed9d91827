import { findNodeAtLocation, parseTree } from 'jsonc-parser';
import { stringify } from 'lossless-json';
import { isJsonObject, parseJson } from '#json';

/** A double holds this many decimal digits for certain. */
const SAFE_DIGITS = 15;

/**
 * Arguments that an SDK has parsed, as text again. Parsing rounds a long id, so one that may have
 * been rounded is written in full, for the mesh to refuse, and not as an innocent `1.2e+24`.
 */
export function argumentsText(parsed: unknown): string {
  const format = (value: unknown): string => String(BigInt(value as number));
  return (
    stringify(parsed ?? {}, null, undefined, [{ test: mayBeRounded, stringify: format }]) ?? '{}'
  );
}

function mayBeRounded(value: unknown): boolean {
  if (typeof value !== 'number' || !Number.isInteger(value)) return false;
  return Number(value.toPrecision(SAFE_DIGITS)) !== value;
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
