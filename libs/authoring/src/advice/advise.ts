import { isUtf8 } from 'node:buffer';
import { readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { locatorOf, type Problem, shorten, SOURCE_LIMITS, traitsOf } from '#contract';
import type { LoadedSkill } from '#contract/folder';
import type { Rule, Subject, TextFile } from './advice.js';
import { pastedCredentials } from './credentials.js';
import { foreignImports, lostDependencies } from './dependencies.js';
import { unclearDescription, unguidedChoice } from './discovery.js';
import { looseFields } from './fields.js';
import {
  hardCodedHosts,
  inferredWrite,
  noFallback,
  noOwner,
  openWrite,
  tightTimeout,
} from './operation.js';
import { packagesOutOfRange } from './packages.js';
import { missingUndos } from './workflows.js';

const MAX_ADVICE = 100;
const MAX_MESSAGE_LENGTH = 1000;

/** A plain Agent Skills folder has no contract to speak of, so only these apply to it. */
const FOR_EVERY_SKILL: Rule[] = [pastedCredentials, unclearDescription];

const FOR_SKILLS_THAT_RUN: Rule[] = [
  ...FOR_EVERY_SKILL,
  unguidedChoice,
  noOwner,
  inferredWrite,
  openWrite,
  noFallback,
  hardCodedHosts,
  tightTimeout,
  missingUndos,
  lostDependencies,
  packagesOutOfRange,
  foreignImports,
  looseFields,
];

/** What would make a skill better, though it works as it is. A broken skill gets none. */
export async function adviseOn(loaded: LoadedSkill, all: LoadedSkill[]): Promise<Problem[]> {
  if (!loaded.skill) return [];
  const { contract, source } = loaded.skill;
  const locate = locatorOf(source);
  const subject: Subject = {
    folder: loaded.path,
    contract,
    files: await textFiles(loaded.path, source.files),
    isWritten: (key) => locate([key]).written,
    neighbours: all.flatMap(({ path, skill }) => (skill ? { folder: path, ...skill } : [])),
  };
  return (traitsOf(contract).executable ? FOR_SKILLS_THAT_RUN : FOR_EVERY_SKILL)
    .flatMap((rule) => [...rule(subject)])
    .slice(0, MAX_ADVICE)
    .map(({ at, message }): Problem => {
      const { file, line } = 'file' in at ? at : locate(at);
      return { severity: 'advice', file, line, message: shorten(message, MAX_MESSAGE_LENGTH) };
    })
    .sort((a, b) => a.file.localeCompare(b.file) || a.line - b.line);
}

async function textFiles(folder: string, files: { path: string }[]): Promise<TextFile[]> {
  const texts: TextFile[] = [];
  for (const { path } of files) {
    if ((await stat(join(folder, path))).size > SOURCE_LIMITS.fileBytes) continue;
    const bytes = await readFile(join(folder, path));
    if (isUtf8(bytes)) texts.push({ path, text: new TextDecoder().decode(bytes) });
  }
  return texts;
}
