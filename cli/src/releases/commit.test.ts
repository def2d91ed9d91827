import { execFileSync } from 'node:child_process';
import { rename } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { removeFolder, temporaryFolder, writeFiles } from '../../../test/support/files.js';
import { commitsIn } from './commit.js';

async function folderOf(...skills: string[]): Promise<string> {
  const files = skills.map((skill) => [`skills/${skill}/SKILL.md`, skill] as const);
  const folder = await temporaryFolder(Object.fromEntries(files));
  onTestFinished(() => removeFolder(folder));
  return folder;
}

function commitAll(cwd: string): string {
  const settings = ['user.name=test', 'user.email=test@example.com', 'commit.gpgSign=false'];
  const git = (...args: string[]): string =>
    execFileSync('git', [...settings.flatMap((each) => ['-c', each]), ...args], {
      cwd,
      encoding: 'utf8',
      stdio: 'pipe',
    });
  git('init');
  git('add', '.');
  git('commit', '-m', 'Add skills');
  return git('rev-parse', 'HEAD').trim();
}

test('gives the commit only for a folder that it holds exactly', async () => {
  const project = await folderOf('edit', 'edited', 'extended', 'emptied', 'ignored', '天气 now');
  await writeFiles(project, { '.gitignore': 'ignored', 'skills/emptied/notes.md': 'Notes' });
  const head = commitAll(project);
  await writeFiles(project, {
    'skills/edited/SKILL.md': 'Changed',
    'skills/extended/tests/case.yaml': '',
    'skills/new/SKILL.md': '',
  });
  await rename(join(project, 'skills/emptied/notes.md'), join(project, 'notes.md'));

  const commitOf = commitsIn(join(project, 'skills'));
  const of = (skill: string) => commitOf(join(project, 'skills', skill));
  for (const skill of ['edit', '天气 now']) expect(await of(skill)).toBe(head);
  for (const skill of ['edited', 'extended', 'emptied', 'ignored', 'new']) {
    expect(await of(skill)).toBeUndefined();
  }
});

test('gives a skill in a repository of its own that commit, and one in none no commit', async () => {
  const skills = join(await folderOf('cloned', 'loose'), 'skills');
  const head = commitAll(join(skills, 'cloned'));

  const commitOf = commitsIn(skills);
  expect(await commitOf(join(skills, 'cloned'))).toBe(head);
  expect(await commitOf(join(skills, 'loose'))).toBeUndefined();
});
