import { execFileSync } from 'node:child_process';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cachePathOf } from '../../../../libs/processes/src/programs.js';
import type { ExternalPeer } from './external-peer.js';

export function folderOf({ release }: ExternalPeer): string {
  return cachePathOf(`bench/${release}`, process.env);
}

/** Does nothing if the cache has the peer already. */
export function install(peer: ExternalPeer): void {
  const folder = folderOf(peer);
  // A Python environment cannot be moved into place when it is complete, so a file says that it is.
  const complete = join(folder, 'complete');
  if (existsSync(complete)) return;

  console.error(`Installing ${peer.release} into ${folder}`);
  rmSync(folder, { recursive: true, force: true });
  for (const [command, ...args] of peer.installation(folder)) {
    execFileSync(command, args, { stdio: ['ignore', process.stderr, process.stderr] });
  }
  writeFileSync(complete, '');
}
