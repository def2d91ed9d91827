import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** The repository, whether this file runs as source or from dist/. */
export const ROOT = fileURLToPath(new URL('../..', import.meta.url)).replace(/(\/dist)?\/$/, '');

export const CLI = join(ROOT, 'dist/cli/src/main.js');

export type Variables = Record<string, string | undefined>;

/** This process's environment without settings meant for a developer's own mesh. */
export function cleanEnvironment(): Variables {
  const isKept = (name: string) => !name.startsWith('SKILLBUS_') || name === 'SKILLBUS_NATS_SERVER';
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => isKept(name)));
}
