import { statSync } from 'node:fs';
import { contains, realPathOf } from '../policy/paths.js';
import type { Confinement } from './isolation.js';

const NAME_RESOLUTION = ['/etc/hosts', '/etc/resolv.conf', '/etc/nsswitch.conf', '/etc/services'];

interface Mount {
  path: string;
  kind: 'readable' | 'writable' | 'empty folder' | 'no file';
}

/** The options of bwrap that build a process's view of the disk. */
export function mountOptions(confinement: Confinement): string[] {
  const mounts = needed(mountsOf(confinement));
  // These are memory, which no limit would count.
  const emptyFolders = mounts.filter(({ kind }) => kind === 'empty folder').map(({ path }) => path);
  return [
    ...['--proc', '/proc', '--dev', '/dev'],
    ...mounts.flatMap((mount) => optionsOf(mount, confinement.command)),
    ...[...emptyFolders, '/dev', '/'].flatMap((path) => ['--remount-ro', path]),
  ];
}

function mountsOf({ runtime, covered = [], paths, hasNetwork }: Confinement): Mount[] {
  const readable = [...runtime, ...(hasNetwork ? NAME_RESOLUTION : [])];
  return [
    ...readable.map((path): Mount => ({ path, kind: 'readable' })),
    ...covered.map((path): Mount => ({
      path,
      kind: statSync(path).isDirectory() ? 'empty folder' : 'no file',
    })),
    ...paths.map(({ path, writable }): Mount => ({
      path,
      kind: writable ? 'writable' : 'readable',
    })),
  ];
}

/** Outer folders first, as they would hide those inside, and none that would change nothing. */
function needed(mounts: Mount[]): Mount[] {
  const kept: Mount[] = [];
  for (const mount of mounts.toSorted((a, b) => a.path.length - b.path.length)) {
    const outer = kept.findLast(({ path }) => contains(path, mount.path));
    if (mount.kind === 'writable' || shows(mount) !== shows(outer)) kept.push(mount);
  }
  return kept;
}

function shows(mount: Mount | undefined): boolean {
  return mount?.kind === 'readable' || mount?.kind === 'writable';
}

function optionsOf({ path, kind }: Mount, command: string): string[] {
  if (kind === 'empty folder') return ['--tmpfs', path];
  if (kind === 'no file') return ['--ro-bind', '/dev/null', path];
  const real = realPathOf(path);
  // An interpreter and a package find their own files by following the link to themselves.
  const staysALink = real !== path && (path === command || path.includes('/node_modules/'));
  if (staysALink) return ['--symlink', real, path];
  return [kind === 'writable' ? '--bind' : '--ro-bind-try', path, path];
}
