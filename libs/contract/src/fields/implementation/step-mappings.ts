import { type Json, parsePointer, type Path } from '#json';
import type { JsonSchema } from '../../contract.js';
import { quoteAll } from '../../messages.js';
import { nearestNames } from '../../nearest-names.js';
import {
  bareLiteralsIn,
  type Expression,
  ExpressionError,
  isLiteralWord,
  pathOf,
  referencesIn,
} from '../../pipeline/expression.js';
import {
  expressionsIn,
  type Mapping,
  parseCondition,
  parseMapping,
} from '../../pipeline/mapping.js';
import { SchemaCursor } from '../../pipeline/schema-cursor.js';
import type { Scope } from '../../pipeline/scope.js';
import type { Entry } from '../../reading/entry.js';
import { readText } from '../../reading/values.js';
import { compileInput } from '../../schema/compile.js';

/** What a mapping has to fit: a step's input, or the pipeline's output. */
export interface Target {
  label: string;
  schema?: JsonSchema;
}

export function readCondition(entry: Entry, scope: Scope): string | undefined {
  return readExpression(entry, scope).text;
}

/** `path` is where the list is, if the expression only names it. */
export function readForEach(entry: Entry, scope: Scope): { text?: string; path?: Path } {
  if (Array.isArray(entry.value)) {
    entry.refuse('takes an expression, such as input.travellers, or `[1, 2]` in its backticks.');
    return {};
  }
  const { text, expression } = readExpression(entry, scope);
  const path = expression && pathOf(expression);
  const types = path ? scope.cursorAt(path).types : [];
  if (types.length > 0 && !types.includes('array')) {
    entry.refuse(`has the type ${types.join(' or ')}, and not a list. Name a list.`);
  }
  return { text, path };
}

/** A text for a person, who may be an operator and so must not see what is sensitive. */
export function readSummary(entry: Entry, scope: Scope): string | undefined {
  if (isUnquoted(entry)) return undefined;
  const text = readText(entry);
  const mapping = text === undefined ? undefined : parsed(entry, () => parseMapping(text));
  const expressions = mapping ? expressionsIn(mapping) : [];
  checkReferences(entry, expressions, scope);
  const secret = expressions.flatMap(referencesIn).find((path) => scope.cursorAt(path).isSensitive);
  if (secret) entry.refuse(`would show ${secret.join('.')}, which is sensitive. Leave it out.`);
  return text;
}

function readExpression(entry: Entry, scope: Scope): { text?: string; expression?: Expression } {
  if (isUnquoted(entry)) return {};
  const text = readText(entry);
  const expression = text === undefined ? undefined : parsed(entry, () => parseCondition(text));
  if (expression) checkReferences(entry, [expression], scope);
  return { text, expression };
}

export function checkMapping(entry: Entry, scope: Scope, target: Target): void {
  warnOfMissingBraces(entry, scope);
  const value = entry.value ?? {};
  if (target.schema !== undefined && !JSON.stringify(value).includes('{{') && !hasUnquoted(entry)) {
    checkLiteral(entry, value, target.schema);
    return;
  }
  checkPart(entry, scope, SchemaCursor.rootOf(target.schema), target.label);
}

/** Without its braces, `output.id` is a text, which fits wherever the id would. */
function warnOfMissingBraces(entry: Entry, scope: Scope): void {
  const { value } = entry;
  if (typeof value === 'string') {
    const path = value.split('.');
    if (path.length > 1 && scope.cursorAt(path).types.length > 0) {
      entry.warn(`is the text "${value}". For the value of that field, write '{{ ${value} }}'.`);
    }
    return;
  }
  const parts = Array.isArray(value) ? entry.items() : entry.keys.map((key) => entry.get(key));
  for (const part of parts) warnOfMissingBraces(part, scope);
}

function checkLiteral(entry: Entry, value: Json, schema: JsonSchema): void {
  const checked = compileInput(schema)(value);
  for (const { path, message } of checked.ok ? [] : checked.violations) {
    entry.nearest(parsePointer(path)).refuse(`does not fit: ${path || 'it'} ${message}.`);
  }
}

function checkPart(entry: Entry, scope: Scope, place: SchemaCursor, label: string): void {
  if (isUnquoted(entry)) return;
  const { value = {} } = entry;
  if (typeof value !== 'object' || value === null) {
    const mapping = parsed(entry, () => parseMapping(value));
    if (mapping) checkLeaf(entry, mapping, scope, place, label);
    return;
  }

  checkType(entry, [Array.isArray(value) ? 'array' : 'object'], place, label);
  if (Array.isArray(value)) {
    entry.items().forEach((item, index) => checkPart(item, scope, place.below(index), label));
    return;
  }
  for (const name of entry.keys) {
    if (place.forbids(name)) refuseUnknownField(entry.get(name), name, place, label);
    else checkPart(entry.get(name), scope, place.below(name), label);
  }
  const missing = place.requiredFields.filter((name) => !entry.keys.includes(name));
  if (missing.length > 0) entry.refuse(`lacks ${quoteAll(missing)}, which ${label} requires.`);
}

function checkLeaf(
  entry: Entry,
  mapping: Mapping,
  scope: Scope,
  place: SchemaCursor,
  label: string,
): void {
  checkReferences(entry, expressionsIn(mapping), scope);
  const path = mapping.kind === 'value' ? pathOf(mapping.expression) : undefined;
  if (mapping.kind === 'literal' && mapping.value !== null) {
    checkType(entry, [typeof mapping.value], place, label);
  } else if (mapping.kind === 'text') {
    checkType(entry, ['string'], place, label);
  } else if (path) {
    checkType(entry, scope.cursorAt(path).types, place, label);
  }

  // The pipeline's own input is recorded before any step could say that it is sensitive.
  if (path && scope.isInput(path) && place.isSensitive && !scope.cursorAt(path).isSensitive) {
    entry.refuse(`is sensitive in ${label}. Mark ${path.join('.')} \`sensitive: true\` here too.`);
  }
}

function checkReferences(entry: Entry, expressions: Expression[], scope: Scope): void {
  const faults = expressions
    .flatMap(referencesIn)
    .flatMap(
      (path) => (isLiteralWord(path[0]) ? lacksBackticks(path[0]) : scope.faultIn(path)) ?? [],
    );
  for (const fault of new Set(faults)) entry.refuse(fault);
  // Within a filter, an item may really have a field of that name.
  for (const doubt of new Set(expressions.flatMap(bareLiteralsIn).map(lacksBackticks))) {
    if (!faults.includes(doubt)) entry.warn(doubt);
  }
}

function lacksBackticks(word: string): string {
  return `has ${word} without backticks, which JMESPath reads as the name of a field. Write \`${word}\`.`;
}

function checkType(entry: Entry, given: string[], { types }: SchemaCursor, label: string): void {
  if (given.length === 0 || types.length === 0 || given.some((type) => types.includes(type)))
    return;
  entry.refuse(
    `has the type ${given.join(' or ')}, where ${label} needs ${types.join(' or ')}. ` +
      'Change it, as with to_string() or to_number().',
  );
}

function refuseUnknownField(
  entry: Entry,
  name: string,
  { fields }: SchemaCursor,
  label: string,
): void {
  const [meant] = nearestNames(name, fields, 1);
  const cure = meant ? `Did you mean \`${meant}\`?` : `Its fields are ${quoteAll(fields)}.`;
  entry.refuse(`is not a field of ${label}. ${cure}`);
}

function parsed<Parsed>(entry: Entry, parse: () => Parsed): Parsed | undefined {
  try {
    return parse();
  } catch (error) {
    if (!(error instanceof ExpressionError)) throw error;
    entry.refuse(`has an expression that ${error.message}`);
    return undefined;
  }
}

/** YAML reads a bare `{{ x }}` as a map whose only key is another map. */
function looksUnquoted(entry: Entry): boolean {
  const [key = '', ...others] = entry.keys;
  return others.length === 0 && key.startsWith('{') && !entry.get(key).given;
}

function hasUnquoted(entry: Entry): boolean {
  return looksUnquoted(entry) || entry.keys.some((key) => hasUnquoted(entry.get(key)));
}

function isUnquoted(entry: Entry): boolean {
  if (!looksUnquoted(entry)) return false;
  entry.refuse('starts with {{, which YAML takes for a map. Put it in quotes.');
  return true;
}
