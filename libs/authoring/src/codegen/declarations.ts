import {
  compileInput,
  hasAttachments,
  isAttachmentSchema,
  type JsonSchema,
  KINDS,
  type Outline,
  outlineOf,
} from '#contract';
import { isJsonObject, type Json } from '#json';
import type { SkillDescription } from '#protocol';
import { sampleOf } from '../samples.js';

export type TypedSkill = Pick<
  SkillDescription,
  'name' | 'description' | 'kind' | 'input_schema' | 'output_schema' | 'errors'
>;

type Scalar = 'string' | 'number' | 'integer' | 'boolean' | 'null';

/** A type in no particular language. An empty union has no values. */
export type Type =
  | { kind: 'any' | Scalar }
  | { kind: 'literal'; value: string | number | boolean }
  | { kind: 'list' | 'map'; of: Type }
  | { kind: 'union'; of: Type[] }
  | { kind: 'named'; name: string };

export interface Member {
  name: string;
  type: Type;
  required: boolean;
  description?: string;
}

export type Declaration = { name: string } & ({ members: Member[] } | { alias: Type });

export interface SkillTypes {
  skill: TypedSkill;
  /** What its types' names start with. */
  stem: string;
  /** The input once its defaults are filled in. Only a skill with code has one. */
  handlerInput?: string;
  declarations: Declaration[];
}

const ANY: Type = { kind: 'any' };
const SCALARS: Scalar[] = ['string', 'number', 'integer', 'boolean', 'null'];
const SUFFIXES = ['Input', 'Output', 'Error', 'Handler', 'HandlerInput'];

const INSTRUCTIONS: JsonSchema = {
  type: 'object',
  required: ['instructions', 'files'],
  properties: {
    instructions: { type: 'string' },
    files: { type: 'array', items: { type: 'string' } },
  },
};

/** Names every type that the skills need, with no name twice. */
export function declare(skills: TypedSkill[]): SkillTypes[] {
  const taken = new Set<string>();
  const stems = skills.map(({ name }) => claim(taken, pascalCase(name), SUFFIXES));
  return skills.map((skill, index) => {
    const stem = stems[index] ?? '';
    const output = KINDS[skill.kind].executable ? (skill.output_schema ?? true) : INSTRUCTIONS;
    const declarer = new Declarer(taken);
    declarer.declare(`${stem}Input`, outlineOf(skill.input_schema));
    declarer.declare(`${stem}Output`, outlineOf(output));
    const codes = Object.keys(skill.errors).map((value): Type => ({ kind: 'literal', value }));
    const { declarations } = declarer;
    if (codes.length > 0) declarations.push({ name: `${stem}Error`, alias: union(codes) });
    if (!KINDS[skill.kind].hasCode) return { skill, stem, declarations };

    const handlerInput = `${stem}HandlerInput`;
    const input = declarations.find(({ name }) => name === `${stem}Input`);
    const filled = filledFields(skill.input_schema);
    if (hasAttachments(skill.input_schema)) {
      declarer.declare(handlerInput, asReceived(outlineOf(skill.input_schema), filled));
    } else if (input && 'members' in input && filled.length > 0) {
      const members = input.members.map((member) => {
        return { ...member, required: member.required || filled.includes(member.name) };
      });
      declarations.push({ name: handlerInput, members });
    } else {
      declarations.push({ name: handlerInput, alias: { kind: 'named', name: `${stem}Input` } });
    }
    return { skill, stem, handlerInput, declarations };
  });
}

/** The outline with these fields required, and with every field of an attachment. */
function asReceived<Part extends Outline>(outline: Part, filled: string[] = []): Part {
  const { keywords, fields, items, others, choices } = outline;
  const isFilled = (name: string): boolean => isAttachmentSchema(keywords) || filled.includes(name);
  return {
    ...outline,
    fields: fields.map((field) => ({
      ...asReceived(field),
      required: field.required || isFilled(field.name),
    })),
    items: items && asReceived(items),
    others: others && asReceived(others),
    choices: choices.map((choice) => asReceived(choice)),
  };
}

/** A default that breaks its own schema is never filled in, so the validator is asked. */
function filledFields(schema: JsonSchema): string[] {
  const sent = sampleOf(outlineOf(schema));
  const checked = compileInput(schema)(sent);
  if (!checked.ok || !isJsonObject(checked.value) || !isJsonObject(sent)) return [];
  return Object.keys(checked.value).filter((name) => !Object.hasOwn(sent, name));
}

class Declarer {
  readonly declarations: Declaration[] = [];
  /** The objects that are being declared, by their place in the schema. */
  private readonly open = new Map<string, string>();

  constructor(private readonly taken: Set<string>) {}

  declare(name: string, outline: Outline): void {
    if (outline.types.join() === 'object' && isRecord(outline)) this.record(name, outline);
    else this.declarations.push({ name, alias: this.typeOf(outline, name) });
  }

  private typeOf(outline: Outline, hint: string): Type {
    const { values, types, choices } = outline;
    if (values) return union(values.map(literalOf));
    if (choices.length > 0 && outline.fields.length === 0) {
      const choice = union(choices.map((each) => this.typeOf(each, `${hint}Choice`)));
      if (choice.kind !== 'any') return choice;
    }
    return types.length > 0 ? union(types.map((type) => this.ofType(type, outline, hint))) : ANY;
  }

  private ofType(type: string, outline: Outline, hint: string): Type {
    const { items, others, repeats } = outline;
    const scalar = SCALARS.find((each) => each === type);
    if (scalar) return { kind: scalar };
    if (type === 'array')
      return { kind: 'list', of: items ? this.typeOf(items, `${hint}Item`) : ANY };

    const outer = repeats && this.open.get(JSON.stringify(repeats));
    if (outer) return { kind: 'named', name: outer };
    if (isRecord(outline)) return this.record(claim(this.taken, hint), outline);
    return { kind: 'map', of: others ? this.typeOf(others, `${hint}Value`) : ANY };
  }

  private record(name: string, { keywords, fields, source }: Outline): Type {
    const members: Member[] = [];
    this.declarations.push({ name, members });
    this.open.set(JSON.stringify(source), name);
    for (const field of fields) {
      const { description } = field.keywords;
      // Only the mesh can check a media type, so any upload's result must fit.
      const part = isAttachmentSchema(keywords)
        ? { ...field, values: undefined, choices: [] }
        : field;
      members.push({
        name: field.name,
        type: this.typeOf(part, name + pascalCase(field.name)),
        required: field.required,
        description: typeof description === 'string' ? description : undefined,
      });
    }
    this.open.delete(JSON.stringify(source));
    return { kind: 'named', name };
  }
}

/** With a choice of shapes beside its own fields, a record would refuse the fields of each shape. */
function isRecord({ fields, choices, others }: Outline): boolean {
  const listed = new Set(fields.map(({ name }) => name));
  const hasMore = choices.some((choice) => choice.fields.some(({ name }) => !listed.has(name)));
  return fields.length > 0 && !hasMore && !others;
}

function literalOf(value: Json): Type {
  if (value === null) return { kind: 'null' };
  return typeof value === 'object' ? ANY : { kind: 'literal', value };
}

function union(types: Type[]): Type {
  const flat = types.flatMap((type) => (type.kind === 'union' ? type.of : type));
  if (flat.some(({ kind }) => kind === 'any')) return ANY;
  const of = [...new Map(flat.map((type) => [JSON.stringify(type), type])).values()];
  return of.length === 1 && of[0] ? of[0] : { kind: 'union', of };
}

function pascalCase(name: string): string {
  const words = name.match(/[A-Za-z0-9]+/g) ?? ['value'];
  const joined = words.map((word) => word.charAt(0).toUpperCase() + word.slice(1)).join('');
  return joined.replace(/^\d/, 'N$&');
}

/** The wanted name, numbered if it is taken with any of the suffixes. */
function claim(taken: Set<string>, wanted: string, suffixes = ['']): string {
  for (let count = 1; ; count++) {
    const stem = count === 1 ? wanted : `${wanted}${count}`;
    if (suffixes.some((suffix) => taken.has(stem + suffix))) continue;
    for (const suffix of suffixes) taken.add(stem + suffix);
    return stem;
  }
}
