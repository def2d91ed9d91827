import { stat } from 'node:fs/promises';
import { relative, resolve } from 'node:path';
import { groupBy } from '#json';
import type { Problem } from '../contract.js';
import { traitsOf } from '../kinds.js';
import { isContractFile, isSkillFile } from '../parse/files.js';
import { checkPipelines } from './check-pipelines.js';
import { digestOf } from './digest.js';
import type { LoadedSkill } from './loaded-skill.js';
import { parseOnce } from './parse-once.js';
import { FileFault, readSource } from './read-source.js';
import { findSkillFolders, listFiles } from './walk.js';

/** Loads every skill at or below a folder, in order of path. A broken one is listed with its problems. */
export async function loadSkills(dir: string): Promise<LoadedSkill[]> {
  const root = resolve(dir);
  const found = await stat(root).catch(() => undefined);
  if (!found?.isDirectory()) {
    const cause = found ? 'is not a folder' : 'does not exist or cannot be read';
    throw new Error(`${root} ${cause}. Give a folder that has skills in it.`);
  }

  const skills: LoadedSkill[] = [];
  for (const { path, error } of await findSkillFolders(root)) {
    if (error) skills.push({ path, problems: [problemOf(error)] });
    else skills.push(await loadSkill(path));
  }
  return checkPipelines(refuseDuplicates(skills, root));
}

async function loadSkill(path: string): Promise<LoadedSkill> {
  const loaded: LoadedSkill = { path, problems: [] };
  try {
    const { paths, problems } = await listFiles(path);
    loaded.problems.push(...problems);
    if (problems.some(({ file }) => isSkillFile(file))) return loaded;

    let source = await readSource(path, paths, isContractFile);
    let parsed = parseOnce(source);
    Object.assign(loaded, { name: parsed.name, version: parsed.version });
    // Only the contract can tell whether the other files are published too.
    if (parsed.contract && !traitsOf(parsed.contract).executable && !paths.every(isContractFile)) {
      source = await readSource(path, paths, () => true);
      parsed = parseOnce(source);
    }

    loaded.problems.push(...parsed.problems);
    if (parsed.contract && loaded.problems.every(({ severity }) => severity !== 'error')) {
      loaded.skill = { contract: parsed.contract, source, digest: digestOf(source) };
    }
  } catch (error) {
    loaded.problems.push(problemOf(error));
  }
  return loaded;
}

function problemOf(error: unknown): Problem {
  if (error instanceof FileFault) {
    return { severity: 'error', file: error.file, line: 1, message: error.message };
  }
  const message = `The folder cannot be read (${(error as Error).message}). Check its permissions.`;
  return { severity: 'error', file: 'SKILL.md', line: 1, message };
}

/** Every copy is refused, since nothing says which one is meant. A broken copy does not count. */
function refuseDuplicates(skills: LoadedSkill[], root: string): LoadedSkill[] {
  const idOf = ({ name = '', version = '' }: LoadedSkill): string => `${name} ${version}`;
  const valid = skills.filter(({ skill }) => skill);
  const copies = groupBy(valid, idOf);

  return skills.map((loaded) => {
    const { skill, ...refused } = loaded;
    const duplicate = copies.get(idOf(loaded))?.find((other) => other !== loaded)?.path;
    if (!skill || duplicate === undefined) return loaded;
    const file = skill.source.files.find(({ path }) => isSkillFile(path))?.path ?? 'SKILL.md';
    const message = `${idOf(loaded)} is also in ${relative(root, duplicate) || '.'}. Give one of them another name or version.`;
    return {
      ...refused,
      problems: [...loaded.problems, { severity: 'error', file, line: 1, message }],
    };
  });
}
