import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { spawnWithWatchdog } from '#processes';

/**
 * Bringing loopback up takes a root user, and PostgreSQL refuses to run as one. So the command is
 * root in a first user namespace, and an ordinary user in a second. It needs no real privileges.
 */
const UNSHARE = [
  ...['--map-root-user', '--net', 'sh', '-c'],
  'PATH=$PATH:/usr/sbin ip link set lo up && exec unshare --map-user=1000 --map-group=1000 "$@"',
  'isolate',
];

export function assertCanIsolate(): void {
  try {
    execFileSync('unshare', [...UNSHARE, 'true'], { stdio: 'ignore' });
  } catch (cause) {
    const needs = 'Linux with `unshare` and `ip`, and permission to create user namespaces';
    throw new Error(`It runs only in a network namespace, which takes ${needs}.`, { cause });
  }
}

/** Runs this program again, with loopback as its only network. Resolves to its exit code. */
export async function rerunIsolated(args: string[]): Promise<number> {
  const command = [process.execPath, ...process.execArgv, ...process.argv.slice(1), ...args];
  const child = spawnWithWatchdog('unshare', [...UNSHARE, ...command], { stdio: 'inherit' });
  const [code] = (await once(child, 'exit')) as [number | null];
  return code ?? 1;
}
