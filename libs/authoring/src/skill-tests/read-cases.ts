import { isUtf8 } from 'node:buffer';
import { readFile, stat } from 'node:fs/promises';
import { join, posix } from 'node:path';
import {
  compileNamedFileMapper,
  namedFile,
  parseCases,
  type Problem,
  SOURCE_LIMITS,
  traitsOf,
  type WrittenCase,
} from '#contract';
import type { LoadedSkill } from '#contract/folder';

const CASE_FILE = /^tests\/[^/]+\.(?:ya?ml|json)$/i;

export interface WrittenCases {
  cases: WrittenCase[];
  problems: Problem[];
}

/** The `tests/` of a plain Agent Skills folder were written for some other tool. */
export async function readCases({ path: folder, skill }: LoadedSkill): Promise<WrittenCases> {
  const all: WrittenCases = { cases: [], problems: [] };
  if (!skill || !traitsOf(skill.contract).executable) return all;

  for (const { path: file } of skill.source.files.filter(({ path }) => CASE_FILE.test(path))) {
    const text = await readUtf8(join(folder, file));
    if (text === undefined) {
      const message = `${file} is not UTF-8 text of at most 1 MiB. Save it as UTF-8, or split it.`;
      all.problems.push({ severity: 'error', file, line: 1, message });
      continue;
    }
    const { cases, problems } = parseCases(file, text, skill.contract);
    const mapFiles = compileNamedFileMapper(skill.contract.input_schema);
    for (const written of cases) {
      // Only a file of the skill's own, so that a case cannot hand a handler any other.
      const input = mapFiles?.(written.input, ({ id }) => {
        const path = posix.join('tests', id);
        if (!skill.source.files.some((each) => each.path === path)) {
          const message = `The skill's folder has no file ${path}. Put it there.`;
          problems.push({ severity: 'error', file, line: written.line, message });
        }
        return namedFile(join(folder, path));
      });
      all.cases.push({ ...written, input: input ?? written.input });
    }
    all.problems.push(...problems);
  }
  return all;
}

async function readUtf8(path: string): Promise<string | undefined> {
  if ((await stat(path)).size > SOURCE_LIMITS.fileBytes) return undefined;
  const bytes = await readFile(path);
  return isUtf8(bytes) ? new TextDecoder().decode(bytes).replace(/\r\n?/g, '\n') : undefined;
}
