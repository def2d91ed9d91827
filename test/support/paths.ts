import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** The repository, whether this file runs as source or from dist/. */
export const ROOT = fileURLToPath(new URL('../..', import.meta.url)).replace(/(\/dist)?\/$/, '');

export const DIST = join(ROOT, 'dist');
/** A copy of the product that starts sooner. See `bundle-setup.ts`. */
export const BUNDLE = join(DIST, 'test/bundle');
export const MAIN = 'cli/src/main.js';

export const CLI = join(process.env.USE_BUNDLE ? BUNDLE : DIST, MAIN);

export type Variables = Record<string, string | undefined>;

/**
 * This process's environment without settings meant for a developer's own mesh. Extra certificates
 * go too: tests stay on loopback, and Node would parse them all at every start.
 */
export function cleanEnvironment(): Variables {
  const isKept = (name: string) => !name.startsWith('SKILLBUS_') || name === 'SKILLBUS_NATS_SERVER';
  const kept = Object.entries(process.env).filter(([name]) => isKept(name));
  return { ...Object.fromEntries(kept), NODE_EXTRA_CA_CERTS: undefined };
}
