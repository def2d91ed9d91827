import type { Implementation } from './contract.js';

export type TemplatePart =
  | { kind: 'text'; text: string }
  | { kind: 'field'; name: string }
  | { kind: 'variable'; name: string }
  | { kind: 'secret'; name: string }
  | { kind: 'user' }
  | { kind: 'token' };

const PLACEHOLDER =
  /(\$\{(?:(?:secrets\.)?[A-Za-z_]\w*|connection\.token)\}|(?<!\$)\{[^{}\s"']+\})/;
const SECRET_PREFIX = '${secrets.';

/** Splits text at `{field}`, `${VARIABLE}`, `${secrets.NAME}`, `${user}` and `${connection.token}`. */
export function parseTemplate(text: string): TemplatePart[] {
  return text.split(PLACEHOLDER).flatMap((piece, index): TemplatePart[] => {
    if (index % 2 === 1) return [placeholder(piece)];
    return piece === '' ? [] : [{ kind: 'text', text: piece }];
  });
}

/** The names of the placeholders of one kind in these texts, each once. */
export function namesIn(templates: string[], kind: 'field' | 'variable' | 'secret'): string[] {
  const parts = templates.flatMap(parseTemplate);
  return [...new Set(parts.flatMap((part) => (part.kind === kind ? part.name : [])))];
}

export function namesToken(template: string): boolean {
  return parseTemplate(template).some(({ kind }) => kind === 'token');
}

/** Every text of an implementation that may hold placeholders. */
export function templatesOf(implementation: Implementation): string[] {
  if (!('url' in implementation)) return [];
  const { url, headers } = implementation;
  if (implementation.kind === 'mcp') return [url, ...Object.values(headers)];
  const { query, oauth, basic_auth } = implementation;
  const maps: Record<string, string>[] = [headers, query, { ...oauth }, { ...basic_auth }];
  return [url, ...maps.flatMap((map) => Object.values(map))];
}

function placeholder(written: string): TemplatePart {
  if (written === '${user}') return { kind: 'user' };
  if (written === '${connection.token}') return { kind: 'token' };
  if (written.startsWith('{')) return { kind: 'field', name: written.slice(1, -1) };
  if (written.startsWith(SECRET_PREFIX)) {
    return { kind: 'secret', name: written.slice(SECRET_PREFIX.length, -1) };
  }
  return { kind: 'variable', name: written.slice(2, -1) };
}
