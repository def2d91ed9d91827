import { ATTACHMENT_REFERENCE, type JsonSchema } from '#contract';
import { isJsonObject, type Json, type JsonObject, stringsIn } from '#json';
import { attempt, ImportError } from '../draft.js';
import { filled, asList, asObject } from '../loose.js';
import { isPlainInteger, isPlainNumber, mayBeLong, orDigits, orLongDigits } from './bigints.js';
import type { Translation, Usage } from './bundle.js';
import { Definitions } from './definitions.js';
import { canRun, plainKeywords, type Side } from './keywords.js';
import { isNullable, orNull, orNullBranch } from './nullable.js';
import type { References } from './references.js';

/** Each level takes two of the 64 that a contract may have. */
const MAX_DEPTH = 24;
/** For a whole document. */
const MAX_STEPS = 2_000_000;

const COMBINATORS = ['allOf', 'anyOf', 'oneOf'];
const ANNOTATIONS = [
  'description',
  'title',
  'default',
  'example',
  'examples',
  'deprecated',
  'nullable',
  'x-nullable',
  'readOnly',
  'writeOnly',
];
const NOT_CARRIED = [
  'unevaluatedProperties',
  'unevaluatedItems',
  'dependentSchemas',
  '$dynamicRef',
  '$recursiveRef',
];

interface Place extends Usage {
  depth: number;
  /** The fields that belong to the other direction, by the word of a schema that this is part of. */
  hidden?: string[];
  /** The name of the nearest field. */
  field?: string;
}

/** Turns the schemas of OpenAPI 3.0 and 3.1, and of older drafts, into ones that a contract takes. */
export class Translator {
  private readonly definitions = new Definitions((target) => this.translate(target));
  private steps = 0;
  private bigints = 0;

  constructor(
    private readonly references: References,
    private readonly side: Side,
    /** `bigints` if the skill can carry integers of any length. */
    private readonly options: { bigints?: boolean } = {},
  ) {}

  translate(raw: Json | undefined): Translation {
    const usage: Usage = { uses: new Set(), notes: new Set() };
    return { ...usage, schema: this.schema(raw, { ...usage, depth: 0 }) };
  }

  private schema(raw: Json | undefined, outer: Place): JsonSchema {
    if (typeof raw === 'boolean') return raw;
    if (++this.steps > MAX_STEPS)
      throw new ImportError("The document's schemas are too intricate.");
    if (!isJsonObject(raw)) {
      if (raw !== undefined) outer.notes.add('A malformed schema lets any value pass.');
      return {};
    }
    if (raw.$ref === ATTACHMENT_REFERENCE) return raw;
    if (outer.depth >= MAX_DEPTH) {
      outer.notes.add(`What nests over ${MAX_DEPTH} schemas deep is not checked.`);
      return {};
    }
    const place = { ...outer, depth: outer.depth + 1 };
    return typeof raw.$ref === 'string'
      ? this.reference(raw, raw.$ref, place)
      : this.node(raw, place);
  }

  private node(raw: JsonObject, place: Place, reference: JsonObject = {}): JsonSchema {
    const hidden = [...(place.hidden ?? []), ...this.hiddenFields(raw)];
    const below = { ...place, hidden: undefined };
    for (const keyword of NOT_CARRIED.filter((each) => raw[each] !== undefined)) {
      place.notes.add(`"${keyword}" is not checked.`);
    }
    const schema = {
      ...reference,
      ...this.keywords(raw, place),
      ...this.fields(raw, hidden, below),
      ...this.items(raw, below),
      ...this.combinations(raw, { ...place, hidden }),
      ...this.conditions(raw, below),
    };
    return isNullable(raw) ? orNull(schema) : schema;
  }

  private keywords(raw: JsonObject, { notes, field }: Place): JsonObject {
    const keywords = plainKeywords(raw, this.side, notes);
    if (!this.options.bigints) return keywords;
    if (mayBeLong(raw, field)) {
      this.bigints++;
      return orDigits(keywords, this.side);
    }
    if (this.side === 'input') return keywords;
    if (isPlainNumber(raw)) return { ...keywords, format: 'double' };
    if (!isPlainInteger(raw)) return keywords;
    this.bigints++;
    return orLongDigits(keywords);
  }

  private reference(raw: JsonObject, reference: string, place: Place): JsonSchema {
    const { $ref, ...beside } = raw;
    const target = attempt(() => this.references.target(reference));
    if (target instanceof ImportError) {
      place.notes.add(`${target.message} Any value passes in its place.`);
      return this.node(beside, place);
    }
    if (!isJsonObject(target)) return this.schema(target, place);

    const onlyAnnotates = Object.keys(beside).every((key) => ANNOTATIONS.includes(key));
    if (onlyAnnotates && (place.depth === 1 || this.definitions.isSmall(target))) {
      return this.schema({ ...target, ...beside }, place);
    }
    const definition = this.definitions.define(target, reference);
    place.uses.add(definition);
    return this.node(beside, place, { $ref: `#/$defs/${definition.name}` });
  }

  /** A request has no `readOnly` field and a response no `writeOnly` one, even if it is required. */
  private hiddenFields(raw: JsonObject): string[] {
    const mark = this.side === 'input' ? 'readOnly' : 'writeOnly';
    const fields = this.references
      .closure(raw)
      .flatMap((part) => Object.entries(asObject(part.properties)));
    this.steps += fields.length;
    return fields.flatMap(([name, field]) =>
      this.references.keyword(field, mark) === true ? name : [],
    );
  }

  private fields(raw: JsonObject, hidden: string[], place: Place): JsonObject {
    const isShown = (name: string): boolean => !hidden.includes(name);
    const translated = (entries: [string, Json][]): JsonObject =>
      Object.fromEntries(
        entries.map(([name, field]) => [name, this.schema(field, { ...place, field: name })]),
      );
    const all = Object.entries(asObject(raw.properties));
    // Many documents mark a field as they would a parameter.
    const marked = all.flatMap(([name, field]) => (asObject(field).required === true ? name : []));
    const patterns = Object.entries(asObject(raw.patternProperties));
    const runnable = patterns.filter(([pattern]) => canRun(pattern, place.notes));
    const others = runnable.length === patterns.length ? raw.additionalProperties : undefined;
    const required = [...new Set([...stringsIn(asList(raw.required)), ...marked])].filter(isShown);
    if (this.side === 'output') {
      const fields = all.map(([name, field]): [string, Json] => {
        const schema = this.schema(withoutGuessedType(field), { ...place, field: name });
        // Many servers write null for a field that they may leave out.
        return [name, isJsonObject(schema) && !required.includes(name) ? orNull(schema) : schema];
      });
      return filled({
        properties: Object.fromEntries(fields),
        required,
        patternProperties: translated(runnable),
        additionalProperties: this.rest(others, place),
      });
    }

    const companions = Object.entries(asObject(raw.dependentRequired ?? raw.dependencies));
    if (companions.some(([, names]) => !Array.isArray(names))) {
      place.notes.add('A schema under "dependencies" is not checked.');
    }

    return filled({
      properties: translated(all.filter(([name]) => isShown(name))),
      required,
      patternProperties: translated(runnable),
      additionalProperties: this.rest(others, place),
      propertyNames: this.schema(raw.propertyNames, place),
      dependentRequired: filled(
        Object.fromEntries(
          companions.map(([name, names]) => [name, [...new Set(stringsIn(asList(names)))]]),
        ),
      ),
    });
  }

  private items(raw: JsonObject, place: Place): JsonObject {
    const isTuple = Array.isArray(raw.items);
    return filled({
      prefixItems: asList(isTuple ? raw.items : raw.prefixItems).map((item) =>
        this.schema(item, place),
      ),
      items: this.rest(isTuple ? raw.additionalItems : raw.items, place),
      contains:
        raw.minContains === 0 || this.side === 'output'
          ? undefined
          : this.schema(raw.contains, place),
    });
  }

  /** The schema of the fields or items that are not listed. An answer may always have some. */
  private rest(raw: Json | undefined, place: Place): JsonSchema {
    return raw === false && this.side === 'output' ? {} : this.schema(raw, place);
  }

  private combinations(raw: JsonObject, place: Place): JsonObject {
    const translated = (parts: Json[]): JsonSchema[] =>
      parts.map((part) => this.schema(part, place));
    const branches = (keyword: string): Json[] => asList(raw[keyword]).map(orNullBranch);
    const allOf = translated(asList(raw.allOf).map((part) => this.withoutChoiceOf(part)));
    const anyOf = translated(branches('anyOf'));

    // Branches overlap more often than their authors know, and "exactly one" then refuses right values.
    const { schemas, isWhole } = this.translateAndCheck(branches('oneOf'), place);
    if (isWhole && this.side === 'input' && raw.discriminator === undefined) {
      return filled({ allOf, anyOf, oneOf: schemas });
    }
    if (anyOf.length === 0 || schemas.length === 0)
      return filled({ allOf, anyOf: [...anyOf, ...schemas] });
    return { allOf: [...allOf, { anyOf: schemas }], anyOf };
  }

  /** A child that extends a parent which chooses among its children would refer to itself for ever. */
  private withoutChoiceOf(part: Json): Json {
    if (!isJsonObject(part) || typeof part.$ref !== 'string') return part;
    const [, parent] = this.references.closure(part, []);
    if (!parent || !this.references.closure(parent, COMBINATORS).includes(part)) return part;
    const { oneOf, anyOf, ...common } = parent;
    return oneOf === undefined && anyOf === undefined ? part : common;
  }

  /** A looser `not` or `if` would make the whole stricter, so each is kept whole or not at all. */
  private conditions(raw: JsonObject, place: Place): JsonObject {
    if (this.side === 'output') {
      // Both outcomes stay in the schema, so that their sensitive fields are still masked.
      const outcomes = raw.if === undefined ? [] : [raw.then, raw.else];
      const anyOf = outcomes.map((outcome) => this.schema(outcome, place));
      return anyOf.length > 0 ? { if: true, then: { anyOf } } : {};
    }
    const conditions: JsonObject = {};
    for (const keyword of ['not', 'if']) {
      if (raw[keyword] === undefined) continue;
      const {
        schemas: [schema = {}],
        isWhole,
      } = this.translateAndCheck([raw[keyword]], place);
      if (isWhole) conditions[keyword] = schema;
      else
        place.notes.add(
          `A schema under "${keyword}" is not checked, as it cannot be carried whole.`,
        );
    }
    if (conditions.if === undefined) return conditions;
    return {
      ...conditions,
      then: this.schema(raw.then, place),
      else: this.schema(raw.else, place),
    };
  }

  /** `isWhole` when nothing of them was left out or widened, or can be left out later for its size. */
  private translateAndCheck(
    raws: Json[],
    place: Place,
  ): { schemas: JsonSchema[]; isWhole: boolean } {
    const own: Place = { ...place, uses: new Set(), notes: new Set() };
    const { bigints } = this;
    const schemas = raws.map((raw) => this.schema(raw, own));
    for (const definition of own.uses) place.uses.add(definition);
    for (const note of own.notes) place.notes.add(note);
    return { schemas, isWhole: own.uses.size + own.notes.size === 0 && bigints === this.bigints };
  }
}

/** Nest writes a bare `object` for a field whose type it cannot tell, such as `Date | null`. */
function withoutGuessedType(field: Json): Json {
  const { type, ...rest } = asObject(field);
  const isBare = type === 'object' && Object.keys(rest).every((key) => ANNOTATIONS.includes(key));
  return isBare ? rest : field;
}
