import { existsSync } from 'node:fs';
import { readFile, realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import type { Environment } from '#runtime';
import { PACKAGE_ROOT } from '../package-root.js';
import { assertIsFolder } from '../read-skills.js';
import { note } from '../terminal/output.js';
import { isWithin } from './paths.js';

const SHOP = join(PACKAGE_ROOT, 'examples/shop/skills');

/** A `.env` can come with a stranger's skills, so it must not loosen their sandbox or name a program. */
const FOR_SKILLS = /^SKILLBUS_(SECRET|VAR|HOSTS_FOR)_/;

export interface SkillsFolder {
  /** Absolute, with links resolved. */
  path: string;
  /** Whether any of the bundled shop's skills are in it, which need their back end. */
  hasShop: boolean;
  /** From its `.env` file. */
  variables: Environment;
}

export async function chooseSkillsFolder(dir?: string): Promise<SkillsFolder> {
  const chosen = dir ?? (existsSync('skills') ? 'skills' : SHOP);
  await assertIsFolder(chosen);
  const path = await realpath(chosen);
  const hasShop = isWithin(path, SHOP) || isWithin(SHOP, path);
  return { path, hasShop, variables: onlyForSkills(await readVariables(join(path, '.env'))) };
}

function onlyForSkills(variables: Environment): Environment {
  const isSetting = (name: string): boolean =>
    name.startsWith('SKILLBUS_') && !FOR_SKILLS.test(name);
  for (const name of Object.keys(variables).filter(isSetting)) {
    note(`${name} in .env is ignored. Set it in the environment of "skillbus dev".`, 'yellow');
  }
  return Object.fromEntries(Object.entries(variables).filter(([name]) => FOR_SKILLS.test(name)));
}

async function readVariables(file: string): Promise<Environment> {
  try {
    // Unlike `readFile`'s own decoding, this drops a byte order mark.
    return parseEnv(new TextDecoder().decode(await readFile(file)));
  } catch (error) {
    // A folder of this name is a Python virtual environment.
    if (['ENOENT', 'EISDIR'].includes((error as NodeJS.ErrnoException).code ?? '')) return {};
    throw error;
  }
}
