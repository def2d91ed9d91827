import { join, relative } from 'node:path';
import type { Problem } from '#contract';
import type { Printer } from './output.js';

const TONES = { error: 'red', warning: 'yellow', advice: 'dim' } as const;

/** In the form that editors and terminals turn into a link. */
export function printProblems(printer: Printer, folder: string, problems: Problem[]): void {
  for (const { severity, file, line, message } of problems) {
    const place = `${shortPath(join(folder, file))}:${line}`;
    printer(`  ${place}: ${severity}: ${message}`, TONES[severity]);
  }
}

export function hasErrors(problems: Problem[]): boolean {
  return problems.some(({ severity }) => severity === 'error');
}

/** A skill's name and version, or its folder when it is too broken to have them. */
export function labelOf(skill: { path: string; name?: string; version?: string }): string {
  return [skill.name ?? shortPath(skill.path), skill.version].join(' ').trim();
}

/** Relative to the working directory, if it is inside it. */
export function shortPath(path: string): string {
  const short = relative('.', path);
  return short.startsWith('..') ? path : short || '.';
}
