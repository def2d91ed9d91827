import { type FieldStyle, parseTemplate, type TemplatePart } from '#contract';
import { type BigJson, isJsonObject, pointerTo, stringifyBigJson } from '#json';
import { misconfigured, type RunFailed, unsafeInput } from '../run-failed.js';

export type Placeholder = Exclude<TemplatePart, { kind: 'text' }>;

/** Makes a value safe for the place that it is put in, given the text that comes before it. */
export type Escape = (value: string, placeholder: Placeholder, before: string) => string;

export interface TemplateValues {
  input: BigJson;
  user?: string;
  /** The end user's, for a skill with a `connection`. */
  token?: string;
  variables: Record<string, string>;
  secrets: Record<string, string>;
  styles?: Record<string, FieldStyle>;
}

/** Undefined when the template names a field, or the user, and the call has none. */
export function render(
  template: string,
  values: TemplateValues,
  escape: Escape = (value) => value,
): string | undefined {
  let rendered = '';
  for (const part of parseTemplate(template)) {
    if (part.kind === 'text') {
      rendered += part.text;
      continue;
    }
    const value = valueOf(part, values);
    if (value === undefined) return undefined;
    rendered += escape(asText(value, part), part, rendered);
  }
  return rendered;
}

export function valueOf(placeholder: Placeholder, values: TemplateValues): BigJson | undefined {
  if (placeholder.kind === 'user') return values.user;
  if (placeholder.kind === 'token') return values.token;
  const { kind, name } = placeholder;
  const source = { field: values.input, variable: values.variables, secret: values.secrets }[kind];
  const value = fieldOf(source, name) ?? undefined;
  if (value !== undefined || kind === 'field') return value;
  throw refuse(placeholder, 'is not set');
}

export function fieldOf(source: BigJson, name: string): BigJson | undefined {
  return isJsonObject(source) && Object.hasOwn(source, name) ? source[name] : undefined;
}

export function asText(value: BigJson, placeholder: Placeholder): string {
  if (typeof value !== 'string') return stringifyBigJson(value);
  if (/\p{Surrogate}/u.test(value)) throw refuse(placeholder, 'must be valid Unicode text');
  return value;
}

export function placeholdersIn(template: string): Placeholder[] {
  return parseTemplate(template).filter((part) => part.kind !== 'text');
}

/** Variables and secrets come from the operator, and are trusted. */
export function comesFromCaller({ kind }: Placeholder): boolean {
  return kind === 'field' || kind === 'user';
}

/** Blames whoever supplied the value. */
export function refuse(placeholder: Placeholder, fault: string): RunFailed {
  switch (placeholder.kind) {
    case 'field':
      return unsafeInput(`This field ${fault}.`, pointerTo([placeholder.name]));
    case 'user':
      return unsafeInput(`The end user in On-Behalf-Of ${fault}.`);
    case 'token':
      return misconfigured(`The connection's token ${fault}.`);
    default:
      return misconfigured(`The ${placeholder.kind} ${placeholder.name} ${fault}.`);
  }
}
