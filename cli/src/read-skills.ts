import { stat } from 'node:fs/promises';
import type { LoadedSkill } from '#skill-folder';
import { CliError } from './failure.js';

export async function assertIsFolder(dir: string): Promise<void> {
  if ((await stat(dir).catch(() => undefined))?.isDirectory()) return;
  throw new CliError(`${dir} is not a folder. Give the folder that holds your skills.`);
}

/** Finding none is a failure, so that a wrong path cannot pass for a clean check. */
export async function readSkills(dir: string): Promise<LoadedSkill[]> {
  await assertIsFolder(dir);
  const { loadSkills } = await import('#skill-folder');
  const skills = await loadSkills(dir);
  if (skills.length > 0) return skills;
  throw new CliError(`There is no SKILL.md in or below ${dir}. Make one with "skillbus new NAME".`);
}
