import { type Json, type JsonObject } from '#json';
import type { JsonSchema } from '../contract.js';
import { nearestNames } from '../nearest-names.js';
import { SchemaGraph } from './graph.js';
import { mapChildren, schemasUnder, stringsIn, subschemas } from './subschemas.js';

const MASK = '[redacted]';
const SENSITIVE = { sensitive: true };

/** Comparing names is slow. Past this many in one value, unknown fields are masked unseen. */
const MAX_NAME_COMPARISONS = 20_000;

export interface Redaction {
  value: Json;
  /** The masked strings and numbers as text, for scrubbing them from logs and messages. */
  hidden: string[];
}

/** Masks `sensitive: true` fields. The value need not be valid, so in doubt it masks. */
export function compileRedactor(schema: JsonSchema | undefined): (value: Json) => Redaction {
  const graph = new SchemaGraph(schema ?? true);
  const guarded = graph.leadingTo(isSensitive);
  if (!guarded.has(graph.root)) return unmasked;
  const fields = guardedFields(graph, guarded);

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

    function redact(schemas: JsonSchema[], value: Json): Json {
      const parts = [...new Set(schemas.flatMap((one) => graph.possible(one)))];
      const guardedParts = parts.filter((node) => guarded.has(node));
      if (parts.some(isSensitive) || (guardedParts.length > 0 && isFlattened(parts, value))) {
        collectLeaves(value, hidden);
        return MASK;
      }
      return mapChildren(value, (child, step) => {
        const below = parts.flatMap((node) => possibleChildren(graph, node, step));
        if (typeof step === 'number') return redact(below.length > 0 ? below : guardedParts, child);
        const declared = parts.some((node) => graph.declared(node, step).length > 0);
        return redact(declared ? below : [...below, ...guess(step)], child);
      });
    }

    return { value: redact([graph.root], root), hidden: [...hidden] };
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

function possibleChildren(
  graph: SchemaGraph,
  node: JsonObject,
  step: string | number,
): JsonSchema[] {
  const direct = graph.children(node, step);
  const rest = typeof step === 'number' ? 'unevaluatedItems' : 'unevaluatedProperties';
  const contained = typeof step === 'number' ? schemasUnder(node, ['contains']) : [];
  return [...(direct.length > 0 ? direct : schemasUnder(node, [rest])), ...contained];
}

/** A scalar where an object or a list belongs, such as a card sent as its number or as JSON text. */
function isFlattened(parts: JsonObject[], value: Json): boolean {
  if (typeof value !== 'string' && typeof value !== 'number') return false;
  const types = parts.flatMap((node) => stringsIn(node.type));
  return !types.some((type) => type.replace('integer', 'number') === typeof value);
}

function collectLeaves(value: Json, leaves: Set<string>): void {
  if (typeof value === 'object') {
    for (const child of Object.values(value ?? {})) collectLeaves(child, leaves);
  } else if (typeof value !== 'boolean' && value !== '') {
    leaves.add(String(value));
  }
}
