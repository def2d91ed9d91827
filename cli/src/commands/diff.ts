import { Command } from '@commander-js/extra-typings';
import { CliError } from '../failure.js';
import { readSkills } from '../read-skills.js';
import { printChanges } from '../releases/changes.js';
import type { SkillDiff } from '../releases/diff-folders.js';
import { type JsonOption, note, print, printJson } from '../terminal/output.js';
import { printProblems } from '../terminal/problems.js';

export const diffCommand = new Command('diff')
  .description('compare two versions of a skill, offline; exit 1 if a change breaks callers')
  .argument('<old-dir>', 'a skill, or a folder of skills')
  .argument('<new-dir>')
  .action(diff);

async function diff(oldDir: string, newDir: string, { json }: JsonOption): Promise<void> {
  const [before, after] = [await readSkills(oldDir), await readSkills(newDir)];
  const broken = [...before, ...after].filter(({ skill }) => !skill);
  for (const { path, problems } of broken) printProblems(note, path, problems);
  if (broken.length > 0)
    throw new CliError('A skill with errors cannot be compared. Mend it first.');

  const { diffFolders } = await import('../releases/diff-folders.js');
  const skills = diffFolders(before, after);
  const breaking = skills.some((skill) => skill.breaking);
  if (breaking) process.exitCode = 1;
  if (json) printJson({ breaking, skills });
  else skills.forEach(show);
}

function show(skill: SkillDiff): void {
  const { name, before, after, breaking, changes, advice } = skill;
  const versions = [before, after].filter(Boolean).join(' → ');
  print(`${breaking ? '✗' : '✓'} ${name} ${versions}: ${verdictOf(skill)}`);
  printChanges(changes);
  if (advice) print(`  ${advice}`);
}

function verdictOf({ before, after, breaking, changes }: SkillDiff): string {
  if (before === undefined) return 'new';
  if (after === undefined) return 'removed';
  if (breaking) return 'breaking';
  return changes.length > 0 ? 'compatible' : 'the same contract';
}
