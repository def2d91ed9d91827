import { existsSync } from 'node:fs';
import { mkdir, realpath, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import Database from 'libsql';
import { generateMeshKey } from '#mesh-state';
import { CliError } from '../failure.js';
import { shortPath } from '../terminal/problems.js';

const PRIVATE = 0o700;

/** Kept here so that no lock is collected, and thereby released, while this process lives. */
const heldLocks = new Set<Database.Database>();

export interface DataFolder {
  path: string;
  broker: string;
  audit: string;
  archive: string;
  cache: string;
  keysFile: string;
  meshKeyFile: string;
}

/** Makes the folder if need be, and holds it until this process ends. */
export async function claimDataFolder(dir: string): Promise<DataFolder> {
  await mkdir(dir, { recursive: true, mode: PRIVATE });
  const path = await realpath(dir);

  // `dir` may be any folder, even one among the skills, so all goes into a hidden one of our own.
  const state = join(path, '.mesh');
  await mkdir(state, { recursive: true, mode: PRIVATE });
  await writeFile(join(state, '.gitignore'), '*\n');
  lock(join(state, 'lock'), path);
  const meshKeyFile = join(state, 'mesh-key');
  if (!existsSync(meshKeyFile)) {
    await writeFile(meshKeyFile, generateMeshKey(), { mode: 0o600, flush: true });
  }
  return {
    path,
    audit: join(state, 'audit.db'),
    archive: join(state, 'archive'),
    broker: join(state, 'nats'),
    cache: join(state, 'cache'),
    keysFile: join(state, 'keys.json'),
    meshKeyFile,
  };
}

/** Node has no file lock, so this uses SQLite's. It ends with its process, so it is never stale. */
function lock(file: string, folder: string): void {
  const database = new Database(file, { timeout: 0 });
  try {
    database.exec('BEGIN EXCLUSIVE');
    heldLocks.add(database);
  } catch (error) {
    if ((error as { code?: string }).code !== 'SQLITE_BUSY') throw error;
    throw new CliError(
      `Another "skillbus dev" is already running on ${shortPath(folder)}. ` +
        'Stop it, or give this one a folder of its own with --data.',
    );
  }
}
