import { TreeInterpreter } from '@jmespath-community/jmespath';
import { copyOf, displayText, type Json, type JsonObject, valueAt } from '#json';
import { reasonOf } from '../messages.js';
import { type Expression, ExpressionError, pathOf } from './expression.js';
import type { Mapping } from './mapping.js';

/** Counted in values visited. It allows several passes over the largest payload. */
const MAX_WORK = 2_000_000;
const CHARACTERS_PER_UNIT = 8;

/** These read or keep the whole of what their operands give. */
const CONSUMERS = ['Function', 'Comparator', 'Flatten', 'MultiSelectList', 'MultiSelectHash'];

type Interpreter = typeof TreeInterpreter;

/** One part of an expression, once it has been evaluated on the value `current`. */
export interface Visit {
  node: Expression;
  outer?: Expression;
  current: unknown;
  result: unknown;
}

/**
 * Evaluates the expressions of one run. They run in the router, where one that doubles its input a
 * few dozen times would stall every call, so their work is counted.
 */
export class Evaluator {
  private readonly interpreter = new (TreeInterpreter.constructor as new () => Interpreter)();
  private work = 0;
  private outer?: Expression;

  constructor(onVisit?: (visit: Visit) => void) {
    const visit = this.interpreter.visit.bind(this.interpreter);
    this.interpreter.visit = (node, value) => {
      const { outer } = this;
      this.outer = node;
      const isInherited =
        node.type === 'Field' && !Object.hasOwn(Object(value) as object, node.name);
      const result = isInherited ? null : visit(node, value);
      this.outer = outer;
      onVisit?.({ node, outer, current: value, result });
      this.charge(outer && CONSUMERS.includes(outer.type) ? result : null);
      return result;
    };
  }

  /** By JMESPath's rule: false, null and whatever is empty do not hold. */
  holds(condition: Expression, data: JsonObject): boolean {
    return this.evaluate({ type: 'NotExpression', child: condition }, data) === false;
  }

  /** Undefined if the mapping is one expression that finds nothing. Throws an `ExpressionError`. */
  map(mapping: Mapping, data: JsonObject): Json | undefined {
    switch (mapping.kind) {
      case 'literal':
        return mapping.value;
      case 'value':
        return this.evaluate(mapping.expression, data) ?? nullOrAbsent(mapping.expression, data);
      case 'text':
        return mapping.parts
          .map((part) => (typeof part === 'string' ? part : asText(this.evaluate(part, data))))
          .join('');
      case 'list':
        return mapping.items.map((item) => this.map(item, data) ?? null);
      case 'map':
        return Object.fromEntries(
          mapping.fields
            .map(([name, field]) => [name, this.map(field, data)] as const)
            .filter((field): field is [string, Json] => field[1] !== undefined),
        );
    }
  }

  private evaluate(expression: Expression, data: JsonObject): Json {
    try {
      this.outer = undefined;
      const result = this.interpreter.search(expression, data);
      this.charge(result);
      return copyOf(result);
    } catch (error) {
      throw error instanceof ExpressionError ? error : new ExpressionError(reasonOf(error));
    }
  }

  private charge(value: unknown): void {
    this.work += typeof value === 'string' ? 1 + value.length / CHARACTERS_PER_UNIT : 1;
    if (this.work > MAX_WORK) throw new ExpressionError('it takes too much work');
    if (typeof value !== 'object' || value === null) return;
    if (!Array.isArray(value)) for (const name of Object.keys(value)) this.charge(name);
    for (const part of Object.values(value)) this.charge(part);
  }
}

/** JMESPath gives null for a missing field, but an optional field that is passed on must stay absent. */
function nullOrAbsent(expression: Expression, data: JsonObject): null | undefined {
  const path = pathOf(expression);
  return path && valueAt(data, path) === null ? null : undefined;
}

function asText(value: Json): string {
  if (value === null) return '';
  return displayText(value);
}
