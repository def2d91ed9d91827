import { parse, stringify } from 'lossless-json';
import type { Shape } from '#protocol';

/** What is typed in each control of the form, by its JSON pointer. */
export type Draft = Partial<Record<string, string>>;

/** `choice` and `json` controls hold JSON text. */
export type Control = 'group' | 'choice' | 'text' | 'number' | 'json';

export function controlOf({ types, values, fields }: Shape): Control {
  const [type, ...others] = types.filter((each) => each !== 'null');
  if (values) return 'choice';
  if (others.length > 0) return 'json';
  if (type === 'boolean') return 'choice';
  if (type === 'string') return 'text';
  if (type === 'number' || type === 'integer') return 'number';
  return type === 'object' && fields.length > 0 ? 'group' : 'json';
}

export function pointerTo(parent: string, name: string): string {
  return `${parent}/${name.replaceAll('~', '~0').replaceAll('/', '~1')}`;
}

/** Numbers keep every digit. Undefined if the text is not JSON. */
export function readJson(text: string): unknown {
  try {
    return parse(text);
  } catch {
    return undefined;
  }
}

/** The input as JSON text. An empty control is left out. */
export function inputOf(shape: Shape, draft: Draft): string {
  return stringify(valueAt(shape, draft, '', true) ?? {}, undefined, 2) ?? '{}';
}

function valueAt(shape: Shape, draft: Draft, pointer: string, isNeeded: boolean): unknown {
  const control = controlOf(shape);
  if (control === 'group') {
    const isUsed = Object.entries(draft).some(
      ([path, text]) => text && path.startsWith(`${pointer}/`),
    );
    if (!isNeeded && !isUsed) return undefined;
    const entries = shape.fields.map((field) => [
      field.name,
      valueAt(field, draft, pointerTo(pointer, field.name), field.required),
    ]);
    return Object.fromEntries(entries);
  }
  const text = draft[pointer];
  if (!text) return undefined;
  // What cannot be read is sent as text, and the mesh then says what it expected.
  const value = control === 'text' ? undefined : readJson(text);
  return value === undefined ? text : value;
}

/** The form for some JSON text, unless it would send anything else than that. */
export function draftOf(shape: Shape, json: string): Draft | undefined {
  const value = readJson(json.trim() || '{}');
  if (value === undefined) return undefined;
  const draft = Object.fromEntries(entriesAt(shape, value, ''));
  return canonical(parse(inputOf(shape, draft))) === canonical(value) ? draft : undefined;
}

function entriesAt(shape: Shape, value: unknown, pointer: string): [string, string | undefined][] {
  const control = controlOf(shape);
  if (control === 'text') return typeof value === 'string' ? [[pointer, value]] : [];
  if (control !== 'group') return [[pointer, stringify(value)]];
  const given = new Map(isRecord(value) ? Object.entries(value) : []);
  return shape.fields.flatMap((field) =>
    entriesAt(field, given.get(field.name), pointerTo(pointer, field.name)),
  );
}

function canonical(value: unknown): string | undefined {
  return stringify(value, (_name, each) =>
    isRecord(each)
      ? Object.fromEntries(Object.entries(each).sort(([a], [b]) => (a < b ? -1 : 1)))
      : each,
  );
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return value instanceof Object && Object.getPrototypeOf(value) === Object.prototype;
}
