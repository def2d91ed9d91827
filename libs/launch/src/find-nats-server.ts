import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import { debianPackage } from './debian-package.js';
import type { DownloadSource } from './download-source.js';
import { LaunchError } from './errors.js';
import { officialRelease } from './official-release.js';
import { run } from './run.js';

export interface FindOptions {
  /** Told, before anything is fetched, what it is and where it goes. */
  announce?: (message: string) => void;
  env?: NodeJS.ProcessEnv;
}

const CURE =
  'Install nats-server 2.10 or later (https://nats.io/download), ' +
  'and put it on PATH or name it in SKILLBUS_NATS_SERVER.';

/** The path of a nats-server 2.10 or later. If the machine has none, one is fetched, without root. */
export async function findNatsServer(options: FindOptions = {}): Promise<string> {
  const { env = process.env, announce } = options;
  if (env.SKILLBUS_NATS_SERVER) return named(resolve(env.SKILLBUS_NATS_SERVER));

  const cached = join(cacheHome(env), 'skillbus', 'nats-server');
  const pathFolders = (env.PATH ?? '').split(delimiter).filter((folder) => isAbsolute(folder));
  for (const candidate of [...pathFolders.map((folder) => join(folder, 'nats-server')), cached]) {
    if ((await faultOf(candidate)) === undefined) return candidate;
  }

  const faults: string[] = [];
  for (const source of await sources(env)) {
    announce?.(`Fetching ${source.description} into ${dirname(cached)}`);
    try {
      await install(source, cached);
      return cached;
    } catch (error) {
      faults.push(`Could not fetch ${source.description}: ${(error as Error).message}.`);
    }
  }
  throw new LaunchError([...faults, CURE].join('\n'));
}

async function named(binary: string): Promise<string> {
  const fault = await faultOf(binary);
  if (fault === undefined) return binary;
  throw new LaunchError(`SKILLBUS_NATS_SERVER names ${binary}, but ${fault}.\n${CURE}`);
}

function cacheHome({ XDG_CACHE_HOME }: NodeJS.ProcessEnv): string {
  return XDG_CACHE_HOME && isAbsolute(XDG_CACHE_HOME) ? XDG_CACHE_HOME : join(homedir(), '.cache');
}

async function sources(env: NodeJS.ProcessEnv): Promise<DownloadSource[]> {
  if (env.SKILLBUS_NATS_MIRROR) return [officialRelease(env.SKILLBUS_NATS_MIRROR)];
  const debian = await debianPackage();
  return debian ? [debian, officialRelease()] : [officialRelease()];
}

/** Only a program that has run is moved into place, atomically, so two processes may fetch at once. */
async function install(source: DownloadSource, target: string): Promise<void> {
  await mkdir(dirname(target), { recursive: true });
  const workDir = await mkdtemp(`${target}-download-`);
  try {
    const binary = await source.download(workDir);
    const fault = await faultOf(binary);
    if (fault !== undefined) throw new Error(fault);
    await rename(binary, target);
  } finally {
    await rm(workDir, { recursive: true, force: true });
  }
}

/** Why this program will not do, or nothing if it will. */
async function faultOf(binary: string): Promise<string | undefined> {
  const said = await run(binary, ['--version']).catch(() => undefined);
  if (said === undefined) return 'it does not run';
  const [version, major, minor] = /(?<=^nats-server: v)(\d+)\.(\d+)\S*/.exec(said) ?? [];
  if (version === undefined) return 'it is not nats-server';
  const isRecent = Number(major) > 2 || (Number(major) === 2 && Number(minor) >= 10);
  return isRecent ? undefined : `it is version ${version}`;
}
