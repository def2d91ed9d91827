import {
  childOf,
  isJsonObject,
  type Json,
  type JsonObject,
  keysOf,
  type Path,
  stringsIn,
} from '#json';
import type { JsonSchema } from '../contract.js';
import { isAttachmentSchema } from './attachments.js';
import { SchemaGraph } from './graph.js';
import { isSchema, schemasUnder } from './subschemas.js';

/** References can make a small schema expand to a huge one. */
const MAX_PARTS = 2000;
const MAX_DEPTH = 32;

/**
 * A schema as a plain tree, with references followed and `allOf` merged. It leaves out conditions
 * and negations, so it may admit more than the schema: it describes, and never validates.
 */
export interface Outline {
  /** Its own and those of the parts that it is merged from. */
  keywords: JsonObject;
  /** Where it is written in the schema. */
  source: Path;
  /** Empty when any type will do. */
  types: string[];
  values?: Json[];
  fields: OutlineField[];
  items?: Outline;
  /** The value of a field that is not listed, if the schema says. */
  others?: Outline;
  /** The branches of an `anyOf` or a `oneOf`. */
  choices: Outline[];
  /** For a recursive part, the `source` of the outline that it repeats. */
  repeats?: Path;
}

export interface OutlineField extends Outline {
  name: string;
  required: boolean;
}

export interface PlacedOutline {
  /** Field names, with 0 for an item of a list. */
  path: Path;
  outline: Outline | OutlineField;
}

export function outlineOf(schema: JsonSchema): Outline {
  const graph = new SchemaGraph(schema);
  let budget = MAX_PARTS;

  function outline(schemas: JsonSchema[], ancestors: Map<JsonObject, Path>): Outline {
    const { parts, branches, nullable } = partsOf(graph, schemas);
    const keywords = parts.reduceRight<JsonObject>((all, part) => ({ ...all, ...part }), {});
    const shaped = parts.filter(hasStructure);
    const source = parts.map((part) => graph.index.paths.get(part))[0] ?? [];
    const types = typesOf(keywords, nullable);
    const values = schemas.includes(false) ? [] : valuesOf(keywords, nullable);
    const bare: Outline = { keywords, source, types, values, fields: [], choices: [] };

    const repeats = shaped.map((part) => ancestors.get(part)).find(Boolean);
    if (repeats && shaped.every((part) => ancestors.has(part))) return { ...bare, repeats };
    if (--budget < 0 || ancestors.size > MAX_DEPTH) return bare;

    const within = new Map([...shaped.map((part) => [part, source] as const), ...ancestors]);
    const below = (find: (part: JsonObject) => Json | undefined): JsonSchema[] =>
      parts.map(find).filter(isSchema);
    const required = parts.flatMap((part) => stringsIn(part.required));
    const names = new Set([...parts.flatMap((part) => keysOf(part.properties)), ...required]);
    // `items` covers only what follows a tuple, and `additionalProperties` what no pattern does.
    const items = keywords.prefixItems ? [] : below((part) => part.items);
    const others = keywords.patternProperties ? [] : below((part) => part.additionalProperties);
    return {
      ...bare,
      fields: [...names].map((name) => {
        const declared = below((part) => childOf(part.properties, name));
        return { ...outline(declared, within), name, required: required.includes(name) };
      }),
      items: items.length > 0 ? outline(items, within) : undefined,
      others: others.some(isJsonObject) ? outline(others, within) : undefined,
      choices: branches.map((branch) => outline([branch], within)),
    };
  }

  return outline([schema], new Map());
}

/** Every field and item at any depth, each before those within it. An attachment is one value. */
export function partsWithin(
  { keywords, fields, items }: Outline,
  path: Path = [],
): PlacedOutline[] {
  if (isAttachmentSchema(keywords)) return [];
  const children: PlacedOutline[] = [
    ...fields.map((field) => ({ path: [...path, field.name], outline: field })),
    ...(items ? [{ path: [...path, 0], outline: items }] : []),
  ];
  return children.flatMap((child) => [child, ...partsWithin(child.outline, child.path)]);
}

/** Such as `orders[].status`. */
export function nameOfPath(path: Path): string {
  const steps = path.map((step) => (typeof step === 'number' ? '[]' : `.${step}`));
  return steps.join('').replace(/^\./, '');
}

interface Parts {
  parts: JsonObject[];
  branches: JsonSchema[];
  nullable: boolean;
}

/** A choice between one schema and null is that schema, made nullable. */
function partsOf(graph: SchemaGraph, schemas: JsonSchema[]): Parts {
  const parts = schemas.flatMap((schema) => graph.certain(schema));
  const branches = parts.flatMap((part) => schemasUnder(part, ['anyOf', 'oneOf']));
  const [sole, ...rest] = branches.filter((each) => childOf(each, 'type') !== 'null');
  const solesParts = sole === undefined || rest.length > 0 ? [] : graph.certain(sole);
  if (solesParts.length === 0 || solesParts.some((part) => part.anyOf ?? part.oneOf)) {
    return { parts, branches, nullable: false };
  }
  return { parts: [...parts, ...solesParts], branches: [], nullable: branches.length > 1 };
}

function hasStructure(part: JsonObject): boolean {
  const holders = [part.properties, part.items, part.anyOf, part.oneOf];
  return holders.some(Boolean) || isJsonObject(part.additionalProperties);
}

function typesOf(keywords: JsonObject, nullable: boolean): string[] {
  const stated = stringsIn(keywords.type);
  const types = stated.length === 0 && keywords.properties ? ['object'] : stated;
  const takesNull = types.length > 0 && (nullable || keywords.nullable === true);
  return takesNull ? [...new Set([...types, 'null'])] : types;
}

function valuesOf(keywords: JsonObject, nullable: boolean): Json[] | undefined {
  const values = keywords.const === undefined ? keywords.enum : [keywords.const];
  if (!Array.isArray(values)) return undefined;
  return nullable ? [...new Set([...values, null])] : values;
}
