import { createHash } from 'node:crypto';
import { stringify } from 'yaml';
import type { SkillSource } from '#contract';
import type { JsonObject } from '#json';
import { ADJECTIVES, FIELDS, NOUNS, SYLLABLES, VERBS } from './vocabulary.js';

const SKILLS_PER_SYSTEM = 25;
/** So many have a sensitive field, and a keyword that only a compiled validator knows. */
const INTRICATE_EVERY = 10;
const JARGON_WORDS = 20_000;

export interface GeneratedSkill {
  name: string;
  source: SkillSource;
  input: JsonObject;
  /** What its upstream answers. */
  output: JsonObject;
  /** What a user might ask of it. */
  query: string;
}

/** A key needs this to call the skill of that number. */
export function permissionFor(number: number): string {
  return `${systemOf(number)}:read`;
}

/** An HTTP skill with its own words and schemas. The same number always gives the same skill. */
export function generateSkill(number: number): GeneratedSkill {
  const dice = new Dice(number);
  const [system, verb, noun] = [systemOf(number), dice.pick(VERBS), dice.pick(NOUNS)];
  const name = `${system}_${verb}_${noun}_${number}`;
  const thing = `${dice.pick(ADJECTIVES)} ${noun}`;
  const query = `${verb} the ${thing} of my ${dice.phrase()} in ${system}`;
  const input = fieldsOf(dice, dice.between(1, 6));
  const output = fieldsOf(dice, dice.between(3, 8));
  const prefix = system.slice(0, 4).toUpperCase();
  input.schemas.id = { type: 'string', pattern: `^${prefix}-[0-9]{6}$` };
  input.values.id = `${prefix}-204815`;
  if (number % INTRICATE_EVERY === 0) {
    input.schemas.account = { oneOf: [{ type: 'integer' }, { type: 'string' }], sensitive: true };
    input.values.account = 4_400_123;
  }

  const matter = {
    name,
    version: '1.0.0',
    description: `${verb} one ${thing} in ${system}, with its ${dice.phrase()} and ${dice.phrase()}.`,
    effect: 'read',
    input_schema: input.schemas,
    output_schema: output.schemas,
    errors: { NO_SUCH_ITEM: { message: `No ${noun} has that id.` } },
    http: { method: 'POST', url: `\${API_URL}/${number}` },
    permissions: [permissionFor(number)],
    tags: [system, noun],
    examples: [{ say: query, input: input.values }],
    not_for: [`Change the ${dice.phrase()} of a ${noun}`],
  };
  const text = [
    `---\n${stringify(matter, { aliasDuplicateObjects: false })}---`,
    `The ${noun} is read from ${system}, which keeps every ${dice.phrase()} for seven years.`,
    '## When to use',
    `- The user asks about a ${thing} or its ${dice.phrase()}.`,
    `- Another skill needs the ${dice.phrase()}.`,
  ].join('\n\n');
  return { name, source: sourceOf(name, text), input: input.values, output: output.values, query };
}

function fieldsOf(dice: Dice, count: number): Record<'schemas' | 'values', JsonObject> {
  const [schemas, values]: [JsonObject, JsonObject] = [{}, {}];
  for (let made = 0; made < count; made++) {
    const noun = dice.pick(NOUNS);
    const states = [...new Set([1, 2, 3, 4].map(() => dice.pick(ADJECTIVES)))];
    const state: (typeof FIELDS)[0] = ['state', { type: 'string', enum: states }, states[0]!];
    const [suffix, schema, value] = dice.pick([...FIELDS, state, state]);
    const description = `The ${suffix} of the ${noun}, as in its ${dice.phrase()}.`;
    schemas[`${noun}_${suffix}`] = { ...schema, description };
    values[`${noun}_${suffix}`] = value;
  }
  return { schemas, values };
}

function sourceOf(folder: string, text: string): SkillSource {
  const sha256 = createHash('sha256').update(text).digest('hex');
  const base64 = Buffer.from(text).toString('base64');
  return { folder, files: [{ path: 'SKILL.md', sha256, base64 }] };
}

function systemOf(number: number): string {
  return madeUpWord(JARGON_WORDS + Math.floor(number / SKILLS_PER_SYSTEM));
}

function madeUpWord(number: number): string {
  const { length } = SYLLABLES;
  return [1, length, length ** 2]
    .map((unit) => SYLLABLES[Math.floor(number / unit) % length])
    .join('');
}

class Dice {
  private rolls = 0;

  constructor(private readonly seed: number) {}

  between(least: number, most: number): number {
    return least + Math.floor(this.roll() * (most - least + 1));
  }

  pick<Item>(items: Item[]): Item {
    return items[this.between(0, items.length - 1)]!;
  }

  /** With a word of jargon. As in any language, a few of those are common and most are rare. */
  phrase(): string {
    return `${madeUpWord(Math.floor(JARGON_WORDS ** this.roll()))} ${this.pick(NOUNS)}`;
  }

  private roll(): number {
    const hash = createHash('sha256').update(`${this.seed} ${this.rolls++}`).digest();
    return hash.readUInt32BE() / 2 ** 32;
  }
}
