import type { JsonSchema } from '../contract.js';
import { rangesAreApart } from './numbers.js';
import { type Shape, shapesOf } from './shape.js';

/** Branches are told apart near their top, and a recursive schema has no bottom. */
const MAX_DEPTH = 3;

/** True only when no value has both shapes. */
export function areApart(a: Shape, b: Shape, depth = 0): boolean {
  a.document.budget.spend(1);
  if (a.kind !== b.kind) return true;
  if (a.values) return !a.values.some((value) => b.admits(value));
  if (b.values) return areApart(b, a, depth);
  if (a.kind === 'number') return rangesAreApart(a, b);
  if (a.kind !== 'object' || depth === MAX_DEPTH) return false;
  return [...a.required, ...b.required].some((name) => fieldsAreApart(a, b, name, depth + 1));
}

/** The required field, such as `kind`, whose listed values tell two objects apart. */
export function tagBetween(a: Shape, b: Shape): string | undefined {
  if (a.kind !== 'object') return undefined;
  return [...a.required].find(
    (name) => isListed(a, name) && isListed(b, name) && fieldsAreApart(a, b, name, MAX_DEPTH),
  );
}

export function fieldShapes(shape: Shape, name: string): Shape[] {
  return shapesOf(shape.document, shape.field(name));
}

/** Whether no value of the shape fits a rival, which belongs to the document of `owner`. */
export function avoids(shape: Shape, owner: Shape, rival: JsonSchema): boolean {
  return shapesOf(owner.document, [rival]).every((other) => areApart(shape, other));
}

function isListed(shape: Shape, name: string): boolean {
  const shapes = fieldShapes(shape, name);
  return shapes.length > 0 && shapes.every(({ values }) => values !== undefined);
}

function fieldsAreApart(a: Shape, b: Shape, name: string, depth: number): boolean {
  const others = fieldShapes(b, name);
  return fieldShapes(a, name).every((mine) =>
    others.every((other) => areApart(mine, other, depth)),
  );
}
