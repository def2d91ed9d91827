import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse, parseAllDocuments } from 'yaml';
import { ROOT } from '../../support/index.js';
import type { Resource } from './resources.js';
import { run } from './tools.js';

export type Values = Record<string, unknown>;

export const CHART = join(ROOT, 'charts/skillbus');

export function helm(args: string[], values?: Values): Promise<string> {
  if (!values) return run('helm', args);
  return run('helm', [...args, '--values=-'], { stdin: JSON.stringify(values) });
}

export async function render(values: Values = {}, ...args: string[]): Promise<Resource[]> {
  const text = await helm(['template', 'skillbus', CHART, ...args], values);
  return parseAllDocuments(text).flatMap((document) => {
    expectNoErrors(document.errors);
    return (document.toJS() as Resource | null) ?? [];
  });
}

export function valuesIn(file: string): Values {
  return parse(readFileSync(join(CHART, file), 'utf8')) as Values;
}

/** Helm lets a repeated key pass, which stricter readers of its output refuse. */
function expectNoErrors([first]: Error[]): void {
  if (first) throw first;
}
