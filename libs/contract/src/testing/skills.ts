import { createHash } from 'node:crypto';
import type { Contract } from '../contract.js';
import { type ParsedSkill, parseSkill } from '../parse/parse-skill.js';
import type { SkillSource } from '../source.js';

type Files = Record<string, string | Uint8Array>;

export function sourceOf(files: Files, folder = 'my_skill'): SkillSource {
  return {
    folder,
    files: Object.entries(files).map(([path, content]) => ({
      path,
      sha256: createHash('sha256').update(content).digest('hex'),
      base64: Buffer.from(content).toString('base64'),
    })),
  };
}

/** A skill with a handler, unless other files are given. The front matter starts on line 2. */
export function parse(front: string, files: Files = { 'handler.ts': '' }): ParsedSkill {
  return parseSkill(sourceOf({ 'SKILL.md': `---\n${front}\n---\nDoes a thing.\n`, ...files }));
}

export function contractOf(front: string, files?: Files): Contract {
  const { contract, problems } = parse(front, files);
  if (!contract) throw new Error(JSON.stringify(problems));
  return contract;
}

/** Each error as `file:line message`. */
export function errorsOf({ problems }: ParsedSkill): string[] {
  return problems
    .filter(({ severity }) => severity === 'error')
    .map(({ file, line, message }) => `${file}:${line} ${message}`);
}
