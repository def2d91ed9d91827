import { childOf, type Json, mapChildren, type Path } from '#json';
import type { JsonSchema } from '../contract.js';
import { SchemaGraph } from './graph.js';
import { possibleChildren } from './possible-children.js';

/** Marks the schema of an attachment. Its other keywords are plain JSON Schema. */
export const ATTACHMENT_KEYWORD = 'x-skillbus-attachment';

/** Replaces each attachment in a value, which need not be valid. If none changes, it gives that value. */
export type AttachmentMapper = (value: Json, map: (found: FoundAttachment) => Json) => Json;

interface FoundAttachment {
  id: string;
  path: Path;
  value: Json;
}

export function isAttachmentSchema(schema: Json | undefined): boolean {
  return childOf(schema, ATTACHMENT_KEYWORD) === true;
}

export function hasAttachments(schema: JsonSchema | undefined): boolean {
  // Most schemas have none, and this is much quicker than a graph.
  return JSON.stringify(schema ?? true).includes(`"${ATTACHMENT_KEYWORD}":true`);
}

/** Undefined for a schema that has no attachment. */
export function compileAttachmentMapper(
  schema: JsonSchema | undefined,
  idOf: (value: Json) => Json | undefined = (value) => childOf(value, 'attachment_id'),
): AttachmentMapper | undefined {
  if (schema === undefined || !hasAttachments(schema)) return undefined;
  const graph = new SchemaGraph(schema);
  const leading = graph.leadingTo(isAttachmentSchema);

  return (root, map) => {
    const visit = (schemas: JsonSchema[], value: Json, path: Path): Json => {
      const possible = new Set(schemas.flatMap((each) => graph.possible(each)));
      const parts = [...possible].filter((part) => leading.has(part));
      if (parts.length === 0) return value;
      const id = parts.some(isAttachmentSchema) ? idOf(value) : undefined;
      if (typeof id === 'string') return map({ id, path, value });
      return mapChildren(value, (child, step) => {
        const below = parts.flatMap((part) => possibleChildren(graph, part, step));
        return visit(below, child, [...path, step]);
      });
    };
    return visit([schema], root, []);
  };
}

export function attachmentsIn(
  mapper: AttachmentMapper | undefined,
  value: Json,
): FoundAttachment[] {
  const all: FoundAttachment[] = [];
  mapper?.(value, (found) => {
    all.push(found);
    return found.value;
  });
  return all;
}
