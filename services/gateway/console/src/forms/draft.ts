import { isLosslessNumber, isSafeNumber, stringify } from 'lossless-json';
import type { Shape } from '#protocol';
import { canonical, isRecord, readJson } from '../api/exact-json.js';
import { controlOf, onlyValueOf } from './controls.js';

/** What is filled in for one part of a schema. Which of these counts depends on its control. */
export interface Draft {
  /** As it is typed. For a `choice`, a `file` and `json`, it is JSON text. */
  text?: string;
  fields?: ReadonlyMap<string, Draft>;
  items?: Draft[];
  /** Which of a union's alternatives is chosen, and what is filled in for it. */
  chosen?: { index: number; draft: Draft };
}

/** The input as JSON text. An empty control is left out. */
export function inputOf(shape: Shape, draft: Draft): string {
  return stringify(valueOf(shape, draft, true), undefined, 2) ?? '{}';
}

/** The form for some JSON text, unless it would send anything else than that. */
export function draftOf(shape: Shape, json: string): Draft | undefined {
  const value = readJson(json.trim() || '{}');
  if (value === undefined) return undefined;
  const draft = draftFor(shape, value);
  return canonical(readJson(inputOf(shape, draft))) === canonical(value) ? draft : undefined;
}

export function isFilled({ text, fields, items, chosen }: Draft): boolean {
  if (text || items?.length || chosen) return true;
  return [...(fields?.values() ?? [])].some(isFilled);
}

function valueOf(shape: Shape, draft: Draft, isNeeded: boolean): unknown {
  if (!isNeeded && !isFilled(draft)) return undefined;
  const control = controlOf(shape);
  const { text = '' } = draft;
  switch (control.kind) {
    case 'group':
      return Object.fromEntries(
        control.fields.map((field) => [
          field.name,
          valueOf(field, draft.fields?.get(field.name) ?? {}, field.required),
        ]),
      );
    case 'list':
      return (draft.items ?? []).map((item) => itemOf(control.item, item));
    case 'union': {
      const { chosen } = draft;
      const alternative = chosen && control.alternatives[chosen.index];
      return alternative && valueOf(alternative, chosen.draft, true);
    }
    case 'choice':
      return text
        ? control.values.find((each) => JSON.stringify(each) === text)
        : onlyValueOf(shape);
    case 'text':
      return text || undefined;
    default: {
      if (!text) return undefined;
      // What cannot be read is sent as text, and the mesh then says what it expected.
      const value = readJson(text);
      const isLong = isLosslessNumber(value) && !isSafeNumber(value.value);
      if (control.kind === 'bigint' && isLong) return value.value;
      return value === undefined ? text : value;
    }
  }
}

/** An empty item keeps its place, so that the mesh's complaint about an item is shown at that item. */
function itemOf(shape: Shape, draft: Draft): unknown {
  return valueOf(shape, draft, true) ?? (controlOf(shape).kind === 'text' ? '' : null);
}

function draftFor(shape: Shape, value: unknown): Draft {
  const control = controlOf(shape);
  switch (control.kind) {
    case 'group': {
      const given = new Map(isRecord(value) ? Object.entries(value) : []);
      const present = control.fields.filter(({ name }) => given.has(name));
      return {
        fields: new Map(present.map((each) => [each.name, draftFor(each, given.get(each.name))])),
      };
    }
    case 'list':
      return Array.isArray(value)
        ? { items: value.map((item) => draftFor(control.item, item)) }
        : {};
    case 'union':
      for (const [index, alternative] of control.alternatives.entries()) {
        const draft = draftFor(alternative, value);
        const isExact = canonical(valueOf(alternative, draft, true)) === canonical(value);
        if (isExact) return { chosen: { index, draft } };
      }
      return {};
    case 'text':
      return typeof value === 'string' ? { text: value } : {};
    case 'number':
      return isLosslessNumber(value) ? { text: value.value } : {};
    case 'bigint':
      return { text: typeof value === 'string' ? value : stringify(value) };
    default:
      return { text: stringify(value) };
  }
}
