import { stringsIn } from '#json';
import { quote } from '../../messages.js';
import { nearestNames } from '../../nearest-names.js';
import type { Entry } from '../../reading/entry.js';
import { HEADER_NAME } from '../../reading/syntax.js';
import { readMap, readText, required } from '../../reading/values.js';
import { Defaults } from '../../schema/defaults.js';
import { Validator } from '../../schema/validator.js';
import { parseTemplate, type TemplatePart } from '../../template.js';
import { refuseToken } from '../connection.js';
import { type SkillReader, validInputSchema } from '../field.js';

const TEMPLATE = {
  pattern: /^\P{Cc}{0,8192}$/u,
  cure: 'Write one line of text, of at most 8192 characters.',
};

/** The input fields, and whether every valid call has a value for each. */
export type InputFields = Map<string, 'always' | 'optional'>;

/** Undefined when the input schema has a fault, and so cannot tell. */
export function inputFieldsOf(skill: SkillReader): InputFields | undefined {
  const schema = validInputSchema(skill);
  if (schema === undefined) return undefined;
  const validator = new Validator(schema);
  const { graph } = validator;
  const defaults = new Defaults(validator);
  const parts = graph.certain(graph.root);
  const needed = new Set(parts.flatMap((node) => stringsIn(node.required)));
  const hasDefault = (name: string): boolean =>
    parts
      .flatMap((node) => graph.declared(node, name))
      .some((field) => (validator.bounded(() => defaults.of(field)) ?? null) !== null);

  const names = [...graph.fieldNames(graph.root), ...needed];
  return new Map(
    names.map((name) => [name, needed.has(name) || hasDefault(name) ? 'always' : 'optional']),
  );
}

export function readTemplate(entry: Entry, fields?: InputFields): string {
  const template = readAnyTemplate(entry, fields);
  refuseToken(entry, template);
  return template;
}

function readAnyTemplate(entry: Entry, fields?: InputFields): string {
  const isBoolean = typeof entry.value === 'boolean';
  const template = isBoolean ? JSON.stringify(entry.value) : (readText(entry, TEMPLATE) ?? '');
  for (const part of parseTemplate(template)) {
    if (part.kind === 'text' && part.text.includes('${')) {
      entry.refuse('has a malformed placeholder. Write ${VARIABLE}, ${secrets.NAME} or ${user}.');
    } else if (part.kind === 'field' && fields && !fields.has(part.name)) {
      const [meant] = nearestNames(part.name, fields.keys(), 1);
      const cure = meant ? `Did you mean {${meant}}?` : 'Add it to `input_schema`.';
      entry.refuse(`names {${part.name}}, which is not an input field. ${cure}`);
    }
  }
  return template;
}

export function readTemplates(
  entry: Entry,
  fields?: InputFields,
  read = readTemplate,
): Record<string, string> {
  return readMap(entry, "{ name: '{field}' }", (template, name) =>
    read(required(template, `${name}: '{field}'`), fields),
  );
}

export function readHeaders(entry: Entry, fields?: InputFields): Record<string, string> {
  for (const name of entry.keys.filter((key) => !HEADER_NAME.pattern.test(key))) {
    entry.get(name).refuse(`is not a header name. ${HEADER_NAME.cure}`);
  }
  const headers = readTemplates(entry, fields, readAnyTemplate);
  for (const [name, template] of Object.entries(headers)) {
    if (name.toLowerCase() === 'host') refuseToken(entry.get(name), template);
  }
  return headers;
}

/** For the entries of a map that sets up something which all calls share. */
export function refuseCallValues(entry: Entry, shared: string): void {
  for (const key of entry.keys) {
    const { value } = entry.get(key);
    const parts = typeof value === 'string' ? parseTemplate(value) : [];
    if (!parts.some(({ kind }) => kind === 'field' || kind === 'user')) continue;
    const message = `depends on the call, but all calls share the ${shared}. Use only variables and secrets.`;
    entry.get(key).refuse(message);
  }
}

export function readUrl(entry: Entry, fields?: InputFields): string {
  const url = readTemplate(entry, fields);
  if (!entry.given || (entry.faulty && url === '')) return url;

  const parts = parseTemplate(url);
  const startsWithSetting = parts[0]?.kind === 'variable' || parts[0]?.kind === 'secret';
  if (!startsWithSetting && !/^https?:\/\/[^/?#\s]/i.test(url)) {
    entry.refuse(`cannot be ${quote(url)}. Start it with https://, http:// or a \${VARIABLE}.`);
    return url;
  }

  let before = '';
  for (const part of parts) {
    const section = sectionAfter(before);
    if (section === 'origin' && (part.kind === 'field' || part.kind === 'user')) {
      entry.refuse(
        `has ${written(part)} in its scheme, host or port, so a caller could choose the server. Move it after the first / of the path.`,
      );
    } else if (
      section === 'path' &&
      part.kind === 'field' &&
      fields?.get(part.name) === 'optional'
    ) {
      entry.refuse(
        `has the optional field ${written(part)} in its path. Make it required, or give it a default.`,
      );
    }
    before += part.kind === 'text' ? part.text : 'x';
  }
  return url;
}

function sectionAfter(start: string): 'origin' | 'path' | 'query' {
  if (/[?#]/.test(start)) return 'query';
  const afterScheme = start.replace(/^[^/:]*:\/+/, '');
  return afterScheme.includes('/') ? 'path' : 'origin';
}

function written(part: Extract<TemplatePart, { kind: 'field' | 'user' }>): string {
  return part.kind === 'user' ? '${user}' : `{${part.name}}`;
}
