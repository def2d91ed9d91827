import { realpathSync } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';

export interface PathGrant {
  path: string;
  writable: boolean;
}

/** Reads `/srv/data`, or `/srv/out:rw` for a path that may be written. */
export function parsePathGrant(text: string): PathGrant {
  return { path: realPathOf(text.replace(/:rw$/, '')), writable: text.endsWith(':rw') };
}

/** True also when the two are the same. */
export function contains(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

/** With links resolved, as far as the path exists. */
export function realPathOf(path: string): string {
  const absolute = resolve(path);
  try {
    return realpathSync.native(absolute);
  } catch {
    return join(realPathOf(dirname(absolute)), basename(absolute));
  }
}
