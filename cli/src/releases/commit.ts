import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';

/** Gives the commit that holds exactly this folder, if there is one. */
export type CommitOf = (folder: string) => Promise<string | undefined>;

/** For the folders at or below `dir`. It asks git once for each repository, as that is slow. */
export function commitsIn(dir: string): CommitOf {
  const asked = new Map<string, Promise<Map<string, string>>>();
  return async (folder) => {
    const [root, real] = await Promise.all([realpath(dir), realpath(folder)]);
    // A skill may be in a repository of its own, such as a submodule.
    const scope = withParents(real).find((each) => each === root || existsSync(join(each, '.git')));
    if (scope === undefined) return undefined;
    if (!asked.has(scope)) asked.set(scope, committedFolders(scope));
    return (await asked.get(scope))?.get(real);
  };
}

/** The commit of each folder that has files in git and no changes. It looks only below `cwd`. */
async function committedFolders(cwd: string): Promise<Map<string, string>> {
  const git = async (...args: string[]): Promise<string> =>
    (await promisify(execFile)('git', args, { cwd, maxBuffer: Infinity })).stdout;
  try {
    const [top = '', head = ''] = (await git('rev-parse', '--show-toplevel', 'HEAD')).split('\n');
    const tracked = await git('ls-files', '-z', '--full-name');
    const status = await git('status', '-z', '--no-renames', '.');
    const foldersOf = (files: string[]): string[] =>
      files.filter(Boolean).flatMap((file) => withParents(dirname(join(top, file))));

    const commits = new Map(foldersOf(tracked.split('\0')).map((folder) => [folder, head]));
    const changed = status.split('\0').map((entry) => entry.slice('XY '.length));
    for (const folder of foldersOf(changed)) commits.delete(folder);
    return commits;
  } catch {
    return new Map();
  }
}

function withParents(path: string): string[] {
  return dirname(path) === path ? [path] : [path, ...withParents(dirname(path))];
}
