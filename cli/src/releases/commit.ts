import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

/** The commit that holds exactly this folder, if there is one. */
export async function commitOf(folder: string): Promise<string | undefined> {
  const git = async (...args: string[]): Promise<string> =>
    (await promisify(execFile)('git', args, { cwd: folder })).stdout.trim();
  try {
    const isCommitted =
      (await git('ls-files')) !== '' && (await git('status', '--short', '.')) === '';
    return isCommitted ? await git('rev-parse', 'HEAD') : undefined;
  } catch {
    return undefined;
  }
}
