import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { compileInput, type JsonSchema, parseSkill } from '#contract';
import type { Json } from '#json';

export const DRAFTS = {
  'draft2020-12': { uri: 'https://json-schema.org/draft/2020-12/schema', Bare: Ajv2020 },
  draft7: { uri: 'http://json-schema.org/draft-07/schema#', Bare: Ajv },
};

type Draft = keyof typeof DRAFTS;

interface Group {
  description: string;
  schema: JsonSchema;
  tests: { description: string; data: Json; valid: boolean }[];
}

/** The titles of the tests, by what became of them. `refused` is the whole schema. */
export type Score = Record<'right' | 'refused' | 'wrong', string[]>;

type Judge = (data: Json) => boolean;

/** Scores Skillbus and ajv on one draft of the JSON Schema Test Suite. */
export function scoreDraft(folder: string, draft: Draft): Record<'skillbus' | 'ajv', Score> {
  const groups = groupsIn(join(folder, draft)).filter((group) => !needsRemote(group));
  return {
    skillbus: score(groups, (schema) => asPublished(schema, draft)),
    ajv: score(groups, (schema) => byBareAjv(schema, draft)),
  };
}

function groupsIn(folder: string): Group[] {
  return readdirSync(folder)
    .filter((file) => file.endsWith('.json'))
    .flatMap((file) => {
      const groups = JSON.parse(readFileSync(join(folder, file), 'utf8')) as Group[];
      return groups.map((group) => ({ ...group, description: `${file}: ${group.description}` }));
    });
}

/** The suite serves its remote documents at localhost:1234. Some schemas only borrow it for an `$id`. */
function needsRemote({ description, schema }: Group): boolean {
  if (description.startsWith('refRemote')) return true;
  const text = JSON.stringify(schema);
  if (/"\$ref":"https?:\/\/json-schema\.org/.test(text)) return true;
  if (!text.includes('//localhost:1234/')) return false;
  try {
    const isDraft7 = !text.includes('"$schema"');
    new (isDraft7 ? Ajv : Ajv2020)({ strict: false, logger: false }).compile(schema);
    return false;
  } catch (error) {
    return /(resolve reference|no schema with key).*localhost:1234/.test((error as Error).message);
  }
}

function score(groups: Group[], compile: (schema: JsonSchema) => Judge | undefined): Score {
  const tally: Score = { right: [], refused: [], wrong: [] };
  for (const { description, schema, tests } of groups) {
    const judge = compile(schema);
    for (const { data, valid, ...test } of tests) {
      const verdict = judge && (attempt(() => judge(data)) === valid ? 'right' : 'wrong');
      tally[verdict ?? 'refused'].push(`${description}: ${test.description}`);
    }
  }
  return tally;
}

/** By the code that the registry and the router run. */
function asPublished(schema: JsonSchema, draft: Draft): Judge | undefined {
  const marked = typeof schema === 'boolean' ? schema : { $schema: DRAFTS[draft].uri, ...schema };
  const files = { 'SKILL.md': 'A test.', 'run.py': '', 'schema.json': JSON.stringify(marked) };
  const { contract } = parseSkill({
    folder: 'suite',
    files: Object.entries(files).map(([path, text]) => ({
      path,
      sha256: createHash('sha256').update(text).digest('hex'),
      base64: Buffer.from(text).toString('base64'),
    })),
  });
  const check = contract && compileInput(contract.input_schema);
  return check && ((data) => check(data).ok);
}

/** Without strict mode, which would refuse many sound schemas. */
function byBareAjv(schema: JsonSchema, draft: Draft): Judge | undefined {
  return attempt(() => new DRAFTS[draft].Bare({ strict: false, logger: false }).compile(schema));
}

function attempt<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
