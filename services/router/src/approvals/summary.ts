import { type Contract, shorten } from '#contract';
import { isJsonObject, type Json } from '#json';

/** How many fields are shown, and how many characters of each kind of text. */
export type Limits = Record<'fields' | 'name' | 'value' | 'question', number>;

const BRIEF: Limits = { fields: 30, name: 64, value: 200, question: 2000 };
export const UNCUT: Limits = {
  fields: Infinity,
  name: Infinity,
  value: Infinity,
  question: Infinity,
};

const SECOND_RUN =
  'A SECOND TIME: this was asked for already, and may have been done. Agree only if it should be done again.';
/** Controls, line separators, and the marks that hide or reorder text. */
const UNSEEN = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

interface Asked {
  contract: Pick<Contract, 'name' | 'description' | 'input_schema'>;
  user?: string;
  input: Json;
  isSecondRun?: boolean;
  unknownFields?: string[];
}

/**
 * What a person is shown. A model wrote the input, perhaps as someone else told it to, so no value
 * can start a line of its own or push another out of sight, and whatever is left out is counted.
 */
export function summarize(
  { contract, user, input, isSecondRun, unknownFields }: Asked,
  limits = BRIEF,
): string {
  const purpose = shorten(contract.description.replace(/\s+/g, ' ').trim(), BRIEF.value);
  const fields = fieldsOf(input, contract);
  const lines = fields
    .slice(0, limits.fields)
    .map(([name, value]) => `${label(name, limits)}: ${show(value, limits.value)}`);
  if (fields.length > limits.fields)
    lines.push(`(and ${fields.length - limits.fields} more fields)`);
  if (unknownFields?.length) {
    const labels = unknownFields.slice(0, limits.fields).map((name) => label(name, limits));
    lines.push(`(not known yet: ${labels.join(', ')})`);
  }
  const summary = [`${titleOf(contract.name, user)}: ${visible(purpose)}`, ...lines].join('\n  ');
  return isSecondRun ? `${SECOND_RUN}\n${summary}` : summary;
}

/** For an `approve` step. Its text may quote the input, so it is kept to one line. */
export function summarizeQuestion(
  skill: string,
  user: string | undefined,
  text: string,
  limits = BRIEF,
): string {
  const line = text.replace(/\s+/g, ' ').trim();
  return `${titleOf(skill, user)}: ${cut(line, limits.question)}`;
}

function titleOf(skill: string, user: string | undefined): string {
  return user === undefined ? skill : `${skill} for ${show(user)}`;
}

/** In the contract's order, not the caller's. */
function fieldsOf(input: Json, { input_schema }: Asked['contract']): [string, Json][] {
  if (!isJsonObject(input)) return [['input', input]];
  const properties = isJsonObject(input_schema) ? input_schema.properties : undefined;
  const declared = isJsonObject(properties) ? Object.keys(properties) : [];
  const names = new Set([...declared, ...Object.keys(input)]);
  return [...names]
    .filter((name) => Object.hasOwn(input, name))
    .map((name) => [name, input[name] ?? null]);
}

function label(name: string, limits: Limits): string {
  const isPlain = name.length <= limits.name && /^[\p{L}\p{N}_-]+$/u.test(name);
  return isPlain ? name : show(name, limits.name);
}

function show(value: Json, limit = BRIEF.value): string {
  return cut(JSON.stringify(value), limit);
}

function cut(text: string, limit: number): string {
  const shown = visible(shorten(text, limit));
  return text.length > limit ? `${shown} (cut from ${text.length} characters)` : shown;
}

function visible(text: string): string {
  return text.replace(UNSEEN, (mark) => `\\u{${(mark.codePointAt(0) ?? 0).toString(16)}}`);
}
