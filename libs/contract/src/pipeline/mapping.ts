import { isJsonObject, type Json } from '#json';
import { type Expression, ExpressionError, parseExpression } from './expression.js';

/** JSON in which texts may hold `{{ expressions }}`. */
export type Mapping =
  | { kind: 'literal'; value: Json }
  /** A text that is one expression stands for its value, whatever the type. */
  | { kind: 'value'; expression: Expression }
  | { kind: 'text'; parts: (string | Expression)[] }
  | { kind: 'list'; items: Mapping[] }
  | { kind: 'map'; fields: [string, Mapping][] };

/** The most `}}` that are tried as the end of one expression. */
const MAX_ENDINGS = 8;

/** Throws an `ExpressionError`. */
export function parseMapping(value: Json): Mapping {
  if (Array.isArray(value)) return { kind: 'list', items: value.map(parseMapping) };
  if (isJsonObject(value)) {
    const fields = Object.entries(value);
    return { kind: 'map', fields: fields.map(([name, field]) => [name, parseMapping(field)]) };
  }
  if (typeof value !== 'string' || !value.includes('{{')) return { kind: 'literal', value };

  const parts = partsOf(value).filter((part) => part !== '');
  const [only] = parts;
  const isWhole = parts.length === 1 && typeof only === 'object';
  return isWhole ? { kind: 'value', expression: only } : { kind: 'text', parts };
}

/** A condition is an expression, with or without the braces. */
export function parseCondition(text: string): Expression {
  return parseExpression(withoutBraces(text));
}

export function withoutBraces(text: string): string {
  return /^\s*\{\{(.*)\}\}\s*$/s.exec(text)?.[1] ?? text;
}

export function expressionsIn(mapping: Mapping): Expression[] {
  switch (mapping.kind) {
    case 'literal':
      return [];
    case 'value':
      return [mapping.expression];
    case 'text':
      return mapping.parts.filter((part) => typeof part !== 'string');
    case 'list':
      return mapping.items.flatMap(expressionsIn);
    case 'map':
      return mapping.fields.flatMap(([, field]) => expressionsIn(field));
  }
}

function partsOf(text: string): (string | Expression)[] {
  const parts: (string | Expression)[] = [];
  let from = 0;
  for (let open = text.indexOf('{{'); open !== -1; open = text.indexOf('{{', from)) {
    const { expression, end } = expressionAt(text, open + 2);
    parts.push(text.slice(from, open), expression);
    from = end + 2;
  }
  return [...parts, text.slice(from)];
}

/** An expression may hold `}}` itself, so it ends at the first `}}` at which it parses. */
function expressionAt(text: string, start: number): { expression: Expression; end: number } {
  let firstFault: ExpressionError | undefined;
  let end = text.indexOf('}}', start);
  for (let tried = 0; end !== -1 && tried < MAX_ENDINGS; tried++) {
    try {
      return { expression: parseExpression(text.slice(start, end)), end };
    } catch (error) {
      if (!(error instanceof ExpressionError)) throw error;
      firstFault ??= error;
    }
    end = text.indexOf('}}', end + 1);
  }
  throw (
    firstFault ?? new ExpressionError("has no closing }}. For the braces alone, write {{ '{{' }}.")
  );
}
