import type { Json, JsonObject } from '#json';
import type { ApprovalRule } from './approver.js';
import { Evaluator, type Visit } from './pipeline/evaluator.js';
import { type Expression, ExpressionError } from './pipeline/expression.js';
import { parseCondition } from './pipeline/mapping.js';

export interface ConditionFacts {
  input: Json;
  user?: string;
  /** Set while the input is not complete: the fields that are known to be left out of it. */
  unknownFields?: string[];
}

const parsed = new WeakMap<ApprovalRule, Expression>();

/**
 * Whether a call needs this approval. JMESPath takes a doubtful comparison for false, which would
 * let `"900"` pass a limit of 500. Here the approval is needed whenever there is doubt.
 */
export function ruleApplies(rule: ApprovalRule, facts: ConditionFacts): boolean {
  if (rule.if === undefined) return true;
  const data = { input: facts.input, user: facts.user ?? null };
  const values = new Map<Expression, unknown>();
  const evaluator = new Evaluator((visit) => {
    values.set(visit.node, visit.result);
    if (comparesUnlike(visit, values) || (facts.unknownFields && readsUnknown(visit, data))) {
      throw new ExpressionError('it cannot be worked out');
    }
  });
  try {
    const condition = parsed.get(rule) ?? parseCondition(rule.if);
    parsed.set(rule, condition);
    return evaluator.holds(condition, data);
  } catch (error) {
    if (error instanceof ExpressionError) return true;
    throw error;
  }
}

/** `values` has what each operand gave. A comparison with `null` is the test for a missing field. */
function comparesUnlike({ node, result }: Visit, values: Map<Expression, unknown>): boolean {
  if (node.type === 'Function' && node.name === 'contains') {
    const [whole, sought] = node.children.map((child) => values.get(child));
    const parts: unknown[] = Array.isArray(whole) ? whole : [whole];
    return result !== true && parts.some((part) => typeOf(part) !== typeOf(sought));
  }
  if (node.type !== 'Comparator') return false;
  if (result === null) return true;
  const { left, right } = node;
  if ([left, right].some((side) => side.type === 'Literal' && side.value === null)) return false;
  return typeOf(values.get(left)) !== typeOf(values.get(right));
}

function typeOf(value: unknown): string {
  if (value === null) return 'null';
  return Array.isArray(value) ? 'array' : typeof value;
}

/**
 * A field that is absent may still come, from the step's output or as a default. The whole input may
 * only be passed through, on the way to one of its fields.
 */
function readsUnknown({ node, outer, current, result }: Visit, data: JsonObject): boolean {
  if (node.type === 'Field' && !Object.hasOwn(Object(current) as object, node.name)) return true;
  return (result === data || result === data.input) && outer?.type !== 'Subexpression';
}
