import { InvalidArgumentError } from 'commander';
import parseDuration from 'parse-duration';
import type { JsonOption } from './terminal/output.js';

/** What a command's declarations give to its action. Every command takes `--json` too. */
export type OptionsOf<Declared extends { opts(): object }> = ReturnType<Declared['opts']> &
  JsonOption;

const DURATION = /^(\d+(\.\d+)?(ms|s|m|h|d|w))+$/;
const ISO_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:\d\d)?)?$/;

export function wholeNumber(min: number, max: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${min} to ${max}.`);
  };
}

/** With or without its sign. */
export function percentage(text: string): number {
  const value = /^\s*\d+(\.\d+)?%?\s*$/.test(text) ? Number.parseFloat(text) : NaN;
  if (value <= 100) return value;
  throw new InvalidArgumentError('Give a percentage from 0 to 100.');
}

export function percentages(text: string): number[] {
  return text.split(',').map(percentage);
}

/** A major version, also as `v2` or `2.x`. */
export function line(text: string): number {
  const [, major] = /^v?(\d{1,15})(\.x)?$/.exec(text) ?? [];
  if (major !== undefined) return Number(major);
  throw new InvalidArgumentError('Give a major version, such as 2.');
}

/** For an option that takes `a,b` and may be repeated. */
export function commaList(text: string, earlier: string[] = []): string[] {
  const items = text.split(',').map((item) => item.trim());
  return [...earlier, ...items.filter(Boolean)];
}

export function listOf<Choice extends string>(
  choices: readonly Choice[],
): (text: string, earlier?: Choice[]) => Choice[] {
  return (text, earlier) =>
    commaList(text, earlier).map((item) => {
      const choice = choices.find((each) => each === item);
      if (choice) return choice;
      throw new InvalidArgumentError(`Choose from ${choices.join(', ')}.`);
    });
}

/** In milliseconds. A bare number is refused, as it could mean seconds just as well. */
export function duration(text: string): number {
  const ms = DURATION.test(text) ? parseDuration(text) : null;
  if (ms === null) throw new InvalidArgumentError('Give a duration with its unit: 500ms, 30s, 2m.');
  return Math.ceil(ms);
}

/** An ISO 8601 time, in UTC unless it names a zone, or a duration before now. */
export function pointInTime(text: string): string {
  const time = new Date(DURATION.test(text) ? Date.now() - duration(text) : parseIsoTime(text));
  if (time.getUTCFullYear() >= 0) return time.toISOString();
  throw new InvalidArgumentError('Give a time such as 2026-05-21T09:30Z, or an age such as 1h.');
}

function parseIsoTime(text: string): number {
  const [, day = '', clock = '00:00', zone = 'Z'] = ISO_TIME.exec(text) ?? [];
  // `Date` would read 30 February as a day in March.
  const dayExists = new Date(day).getUTCDate() === Number(day.slice(-2));
  return dayExists ? Date.parse(`${day}T${clock}${zone}`) : NaN;
}
