import type { JsonObject } from '#json';
import type { JsonSchema } from '../contract.js';
import type { SchemaGraph } from './graph.js';
import { schemasUnder } from './subschemas.js';

/** Every schema of the node that may apply to one of its fields or items. */
export function possibleChildren(
  graph: SchemaGraph,
  node: JsonObject,
  step: string | number,
): JsonSchema[] {
  const direct = graph.children(node, step);
  const rest = typeof step === 'number' ? 'unevaluatedItems' : 'unevaluatedProperties';
  const contained = typeof step === 'number' ? schemasUnder(node, ['contains']) : [];
  return [...(direct.length > 0 ? direct : schemasUnder(node, [rest])), ...contained];
}
