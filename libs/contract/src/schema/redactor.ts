import { isJsonObject, type Json, type JsonObject, keysOf, mapChildren, stringsIn } from '#json';
import { MASKED } from '#masking';
import type { JsonSchema } from '../contract.js';
import { nearestNames } from '../nearest-names.js';
import { corrections } from './expectation.js';
import { fastValidate } from './fast-validate.js';
import { SchemaGraph } from './graph.js';
import { possibleChildren } from './possible-children.js';
import { subschemas } from './subschemas.js';
import { Validator } from './validator.js';

const SENSITIVE = { sensitive: true };

/** Comparing names is slow. After this many comparisons in one value, all unknown fields are masked. */
const MAX_NAME_COMPARISONS = 20_000;

/** Words, with at most one small number. Any other key may itself be a value, such as a card's number. */
const LIKE_A_NAME = /^[\p{L}\p{M}_ .$-]*(?:\d{1,2}[\p{L}\p{M}_ .$-]*)?$/u;

export interface Redaction {
  value: Json;
  /** The masked strings, numbers and keys as text, for scrubbing them from logs and messages. */
  hidden: string[];
}

export type Redactor = (value: Json) => Redaction;

/** What applies at one place in a value. The rows of a list share theirs. */
interface Place {
  schemas: JsonSchema[];
  /** Whether the schema says anything about this field or item. */
  isDescribed: boolean;
  listsFields: boolean;
  parts: JsonObject[];
  guardedParts: JsonObject[];
  isSensitive: boolean;
  /** Items from this index on all have the same schemas. */
  tupleLength: number;
  children: Map<string | number, Place>;
}

export function hasSensitiveFields(schema: JsonSchema | undefined): boolean {
  const graph = new SchemaGraph(schema ?? true);
  return graph.leadingTo(isSensitive).has(graph.root);
}

/** Masks `sensitive: true` fields. The value need not be valid, so in doubt it masks. */
export function compileRedactor(schema: JsonSchema | undefined): Redactor {
  return hasSensitiveFields(schema) ? redactorOf(new SchemaGraph(schema ?? true)) : unmasked;
}

/**
 * A caller may put a sensitive value anywhere. So if the schema has any, this also masks the fields
 * that the schema does not know and the values that do not fit it.
 */
export function compileInputRedactor(schema: JsonSchema): Redactor {
  if (!hasSensitiveFields(schema)) return unmasked;
  const validator = new Validator(schema);
  const { graph } = validator;
  const redact = redactorOf(graph, (part, value) =>
    part === graph.root && fastValidate(schema, schema, value) ? true : validator.fits(part, value),
  );
  return (input) => validator.bounded(() => redact(input)) ?? compileRedactor(SENSITIVE)(input);
}

/** With `fits`, it also masks unknown fields and invalid values. */
function redactorOf(
  graph: SchemaGraph,
  fits?: (schema: JsonSchema, value: Json) => boolean,
): Redactor {
  const guarded = graph.leadingTo(isSensitive);
  const fields = guardedFields(graph, guarded);
  const declaredNames = new Set(graph.nodes.flatMap((node) => keysOf(node.properties)));

  function placeOf(schemas: JsonSchema[], isDescribed: boolean): Place {
    const parts = [...new Set(schemas.flatMap((one) => graph.possible(one)))];
    const tuples = parts.flatMap((node) => [node.prefixItems, node.items]).filter(Array.isArray);
    return {
      schemas,
      isDescribed,
      listsFields: parts.some((node) => keysOf(node.properties).length > 0),
      parts,
      guardedParts: parts.filter((node) => guarded.has(node)),
      isSensitive: parts.some(isSensitive),
      tupleLength: Math.max(0, ...tuples.map(({ length }) => length)),
      children: new Map(),
    };
  }

  return (root) => {
    const hidden = new Set<string>();
    const guesses = new Map<string, JsonSchema[]>();

    /** For a field that the schema does not know here: it may be misspelt or misplaced. */
    function guess(name: string): JsonSchema[] {
      const known = guesses.get(name);
      if (known) return known;
      if (guesses.size * fields.size > MAX_NAME_COMPARISONS) return [SENSITIVE];
      const near = nearestNames(name, fields.keys()).flatMap((meant) => fields.get(meant) ?? []);
      guesses.set(name, near);
      return near;
    }

    function placeAt({ parts, guardedParts }: Place, step: string | number): Place {
      const below = parts.flatMap((node) => possibleChildren(graph, node, step));
      const isDescribed = below.some(isJsonObject);
      if (typeof step === 'number')
        return placeOf(below.length > 0 ? below : guardedParts, isDescribed);
      const declared = parts.some((node) => graph.declared(node, step).length > 0);
      return declared ? placeOf(below, true) : placeOf([...below, ...guess(step)], isDescribed);
    }

    function hide(value: Json): Json {
      collectTexts(value, declaredNames, hidden);
      return MASKED;
    }

    /** What is inside a value that fits is not checked again. */
    function redact(place: Place, value: Json, mayBeInvalid: boolean): Json {
      if (place.isSensitive || (place.guardedParts.length > 0 && isFlattened(place.parts, value))) {
        return hide(value);
      }
      const isMisfit =
        mayBeInvalid && place.schemas.some((schema) => fits?.(schema, value) === false);
      if (isMisfit && typeof value !== 'object') {
        // A refusal may suggest the value in another form, such as 1000 for "1000.00".
        hide(corrections(graph, [], value));
        return hide(value);
      }
      const hidesUnknown =
        isMisfit || (fits !== undefined && place.listsFields && isJsonObject(value));

      return mapChildren(value, (child, at) => {
        const step = typeof at === 'number' ? Math.min(at, place.tupleLength) : at;
        let below = place.children.get(step);
        if (!below) place.children.set(step, (below = placeAt(place, step)));
        if (below.isDescribed || !hidesUnknown) return redact(below, child, isMisfit);
        if (typeof at === 'string' && !LIKE_A_NAME.test(at)) hidden.add(at);
        return hide(child);
      });
    }

    return { value: redact(placeOf([graph.root], true), root, true), hidden: [...hidden] };
  };
}

/** Not a closure, which would keep the schema's graph alive. */
function unmasked(value: Json): Redaction {
  return { value, hidden: [] };
}

function isSensitive(node: JsonObject): boolean {
  return node.sensitive === true;
}

/** The fields, at any depth, that are sensitive or hold something that is. */
function guardedFields(graph: SchemaGraph, guarded: Set<JsonSchema>): Map<string, JsonSchema[]> {
  const fields = new Map<string, JsonSchema[]>();
  for (const node of graph.nodes) {
    for (const [[, step], field] of subschemas(node, ['properties'])) {
      const name = String(step);
      if (guarded.has(field)) fields.set(name, [...(fields.get(name) ?? []), field]);
    }
  }
  return fields;
}

/** A scalar where an object or a list belongs, such as a card sent as its number or as JSON text. */
function isFlattened(parts: JsonObject[], value: Json): boolean {
  if (typeof value !== 'string' && typeof value !== 'number') return false;
  const types = parts.flatMap((node) => stringsIn(node.type));
  return !types.some((type) => type.replace('integer', 'number') === typeof value);
}

/** A key is data too, unless it is a name that the schema gives. */
function collectTexts(value: Json, declaredNames: Set<string>, texts: Set<string>): void {
  if (typeof value === 'object') {
    for (const key of keysOf(value)) if (key !== '' && !declaredNames.has(key)) texts.add(key);
    for (const child of Object.values(value ?? {})) collectTexts(child, declaredNames, texts);
  } else if (typeof value !== 'boolean' && value !== '') {
    texts.add(String(value));
  }
}
