import { relative, sep } from 'node:path';

/** The steps from a folder down to a path, or nothing if the path is not in it. */
export function stepsFrom(folder: string, path: string): string[] | undefined {
  const steps = relative(folder, path).split(sep).filter(Boolean);
  return steps[0] === '..' ? undefined : steps;
}

export function isWithin(folder: string, path: string): boolean {
  return stepsFrom(folder, path) !== undefined;
}
