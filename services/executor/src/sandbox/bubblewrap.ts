import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { contains, type PathGrant, realPathOf } from '../policy/paths.js';
import type { CommandLine, Confinement, Isolation } from './isolation.js';
import { NODE_RUNTIME, SYSTEM_RUNTIME } from './runtime-paths.js';

const TRIAL_TIMEOUT_MS = 30_000;
const NAME_RESOLUTION = ['/etc/hosts', '/etc/resolv.conf', '/etc/nsswitch.conf', '/etc/services'];

/** New namespaces of every kind, around a root that holds only what is named. */
export class Bubblewrap implements Isolation {
  readonly name = 'bubblewrap';

  private constructor(private readonly binary: string) {}

  /** Only a trial tells whether the kernel lets this user make namespaces. Throws the reason. */
  static async tried(binary: string): Promise<Bubblewrap> {
    const bubblewrap = new Bubblewrap(binary);
    const { command, args } = bubblewrap.wrap({
      kind: 'javascript',
      command: process.execPath,
      args: ['--version'],
      cwd: '/',
      runtime: [...SYSTEM_RUNTIME, ...NODE_RUNTIME],
      paths: [],
      hasNetwork: false,
    });
    try {
      await promisify(execFile)(command, args, { env: {}, timeout: TRIAL_TIMEOUT_MS });
      return bubblewrap;
    } catch (cause) {
      const { stderr = '', code } = cause as { stderr?: string; code?: string };
      throw new Error(stderr.trim() || `${binary} does not run (${String(code)})`, { cause });
    }
  }

  gaps(): [] {
    return [];
  }

  wrap({ command, args, cwd, runtime, paths, hasNetwork }: Confinement): CommandLine {
    const readable = [...runtime, ...(hasNetwork ? NAME_RESOLUTION : [])];
    const grants = [...readable.map((path) => ({ path, writable: false })), ...paths];
    const isCovered = ({ path, writable }: PathGrant): boolean =>
      !writable && grants.some((other) => other.path !== path && contains(other.path, path));
    // An outer folder is mounted first, or it would hide those inside it.
    const mounts = grants
      .filter((grant) => !isCovered(grant))
      .sort((a, b) => a.path.length - b.path.length);
    const options = [
      ...['--unshare-all', '--unshare-user', '--cap-drop', 'ALL', '--die-with-parent'],
      ...(hasNetwork ? ['--share-net'] : []),
      ...['--proc', '/proc', '--dev', '/dev'],
      ...mounts.flatMap(({ path, writable }) => mount(path, writable, command)),
      // Both are memory, which no limit would count.
      ...['--remount-ro', '/dev', '--remount-ro', '/'],
      ...['--chdir', cwd],
    ];
    return { command: this.binary, args: [...options, '--', command, ...args] };
  }
}

function mount(path: string, writable: boolean, command: string): string[] {
  const real = realPathOf(path);
  // An interpreter and a package find their own files by following the link to themselves.
  const staysALink = real !== path && (path === command || path.includes('/node_modules/'));
  if (staysALink) return ['--symlink', real, path];
  return [writable ? '--bind' : '--ro-bind-try', path, path];
}
