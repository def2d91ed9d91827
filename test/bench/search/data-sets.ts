import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { JsonSchema } from '#contract';
import type { Searchable } from '#search';

export interface Query {
  query: string;
  relevant: string[];
}

interface Tool {
  name: string;
  description: string;
  input_schema?: JsonSchema;
  examples?: string[];
}

export function readDataSet(folder: string): { skills: Searchable[]; queries: Query[] } {
  const tools = readLines(join(folder, 'catalog.jsonl')) as Tool[];
  const names = legalNames(tools.map(({ name }) => name));
  const skills = tools.map(({ name, description, input_schema = true, examples = [] }) => ({
    name: names.get(name) ?? name,
    description,
    input_schema,
    examples: examples.map((say) => ({ say })),
    instructions: '',
    aliases: [],
    tags: [],
    not_for: [],
  }));
  const queries = (readLines(join(folder, 'dev.jsonl')) as Query[]).map(({ query, relevant }) => ({
    query,
    relevant: [...new Set(relevant)].map((name) => names.get(name) ?? name),
  }));
  return { skills, queries };
}

/** Half of the queries, by their hash. No constant of the ranker was chosen on these. */
export function isHeldOut({ query }: Query): boolean {
  return createHash('sha256').update(query).digest().readUInt8() % 2 === 1;
}

/** A skill's name is ASCII, so a Chinese one must not help the ranker here either. */
function legalNames(names: string[]): Map<string, string> {
  return new Map(
    names.map((name, place) => {
      const legal = name.replace(/[^\w-]+/g, '_');
      return [name, legal === name ? name : `${legal}_${place}`];
    }),
  );
}

function readLines(path: string): unknown[] {
  const lines = readFileSync(path, 'utf8').trim().split('\n');
  return lines.map((line) => JSON.parse(line) as unknown);
}
