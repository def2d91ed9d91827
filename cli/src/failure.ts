import { inspect } from 'node:util';
import { CommanderError } from 'commander';
import { type ErrorBody, SkillbusError } from '#protocol';
import { note, printJson } from './terminal/output.js';

/** Something that the user can fix. Its message gives the cause and the cure. */
export class CliError extends Error {
  override readonly name = 'CliError';
}

/** By name, as importing `ConfigError` would load Nest. */
const EXPECTED_ERRORS = new Set(['CliError', 'ConfigError', 'LaunchError', 'NewerFormatError']);

/** Says what went wrong on stderr, and with `json` on stdout as well. Gives the exit code. */
export function reportFailure(error: unknown, { json }: { json: boolean }): number {
  const isUsage = error instanceof CommanderError;
  if (isUsage && error.exitCode === 0) return 0;

  const body = bodyOf(error);
  if (json) printJson({ ok: false, error: body });
  if (error instanceof SkillbusError) note(describeError(body), 'red');
  else if (!isUsage) note(body.code === 'INTERNAL' ? inspect(error) : body.message, 'red');
  return isUsage ? 2 : 1;
}

export function describeError({
  code,
  message,
  details = [],
  fallback_skill,
  connect_url,
}: ErrorBody): string {
  const untold = details.filter((detail) => !message.includes(detail.message));
  return [
    `${code}: ${message}`,
    ...untold.map((detail) => `  ${detail.path}: ${detail.message}`),
    ...(connect_url ? [connect_url] : []),
    ...(fallback_skill ? [`Try ${fallback_skill} instead.`] : []),
  ].join('\n');
}

function bodyOf(error: unknown): ErrorBody {
  if (error instanceof SkillbusError) return error.body;
  const message = error instanceof Error ? error.message : String(error);
  return { code: isUserError(error) ? 'BAD_REQUEST' : 'INTERNAL', message, retryable: false };
}

/** A system call's error names its cause and its file, as in "EACCES: permission denied, mkdir". */
function isUserError(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  return error instanceof CommanderError || EXPECTED_ERRORS.has(error.name) || 'syscall' in error;
}
