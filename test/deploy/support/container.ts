import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { descendantsOf, TestProcess } from '../../support/index.js';
import type { Image } from './images.js';
import { confineTo, type Network } from './network.js';
import { tool, TOOLS } from './tools.js';

export interface Mount {
  /** Without one it is an empty folder. */
  source?: string;
  target: string;
  writable?: boolean;
}

export interface ContainerSpec {
  image: Image;
  address: string;
  env: Record<string, string>;
  mounts: Mount[];
}

const SYSTEM = ['/usr', '/bin', '/lib', '/lib64', '/etc/alternatives', '/etc/ssl', TOOLS];
/** For an init, whose children leave its process group. A broker's stop hook must see its pid. */
const AS_PID_1 = ['--unshare-pid', '--as-pid-1', '--die-with-parent', '--proc', '/proc'];
const SKILLBUS = '#!/bin/sh\nexec node /opt/skillbus/dist/cli/src/main.js "$@"\n';

/**
 * A container's view of the world, without a container engine: bubblewrap gives each command a
 * read-only root with the mounts at their real paths, and only the variables that it was given.
 * Users, capabilities and seccomp are not imitated.
 */
export class Container {
  private readonly options: string[];

  constructor(
    private readonly spec: ContainerSpec,
    network: Network,
    parentFolder: string,
  ) {
    const folder = mkdtempSync(join(parentFolder, 'container-'));
    const file = (target: string, content: string, mode?: number): Mount => {
      const source = join(folder, target.replaceAll('/', '_'));
      writeFileSync(source, content, { mode });
      return { source, target };
    };
    const mounts = [
      { source: network.hostsFile, target: '/etc/hosts' },
      // Nothing listens there, so no name is looked up beyond the hosts file.
      file('/etc/resolv.conf', `nameserver ${spec.address}\n`),
      file('/etc/passwd', `user:x:${process.getuid?.() ?? 0}:0::/home/user:/bin/sh\n`),
      file('/image/bin/skillbus', SKILLBUS, 0o755),
      ...spec.image.files.filter(({ target }) => !spec.mounts.some((m) => m.target === target)),
      ...spec.mounts,
    ];
    const env = { PATH: `/image/bin:${TOOLS}/bin:/usr/bin:/bin`, ...spec.image.env, ...spec.env };
    this.options = [
      ...['--clearenv', '--chdir', '/', '--dev', '/dev'],
      ...(spec.image.entrypoint[0] === 'tini' ? AS_PID_1 : ['--bind', '/proc', '/proc']),
      ...SYSTEM.flatMap((path) => ['--ro-bind-try', path, path]),
      ...mounts.flatMap(optionsFor),
      ...['--remount-ro', '/'],
      ...Object.entries(env).flatMap(([name, value]) => ['--setenv', name, this.confine(value)]),
    ];
  }

  exec(command: string[]): TestProcess {
    const words = command.map((word) => this.confine(word));
    return new TestProcess(tool('bwrap'), [...this.options, '--', ...words]);
  }

  async passes(command: string[]): Promise<boolean> {
    return (await this.exec(command).exited).code === 0;
  }

  private confine(text: string): string {
    return confineTo(this.spec.address, text);
  }
}

/** Sends SIGTERM to the command itself, as bubblewrap passes on no signal. */
export function terminate(wrapped: TestProcess): void {
  const [command] = descendantsOf(wrapped.pid);
  if (command) process.kill(command.pid, 'SIGTERM');
}

function optionsFor({ source, target, writable }: Mount): string[] {
  if (source === undefined) return [writable ? '--tmpfs' : '--dir', target];
  return [writable ? '--bind' : '--ro-bind', source, target];
}
