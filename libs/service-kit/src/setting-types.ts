// Each reads a variable's text. `error` completes a sentence that begins with the variable's name.
import { z } from 'zod';

export function wholeNumber(min: number, max = Number.MAX_SAFE_INTEGER): z.ZodType<number> {
  const error = `must be a whole number from ${min} to ${max}`;
  const inRange = z.number(error).min(min, error).max(max, error);
  return z.string().regex(/^\d+$/, error).transform(Number).pipe(inRange);
}

export function flag(): z.ZodType<boolean> {
  const error = 'must be true or false';
  return z.stringbool({ truthy: ['true'], falsy: ['false'], case: 'sensitive', error });
}

export function oneOf<const Value extends string>(values: readonly Value[]): z.ZodType<Value> {
  return z.enum(values, `must be one of the following values: ${values.join(', ')}`);
}

export function matching(check: RegExp | ((text: string) => boolean), error: string): z.ZodString {
  return z
    .string(error)
    .refine(check instanceof RegExp ? (text) => check.test(text) : check, error);
}

export function listOf(item: z.ZodString): z.ZodType<string[]> {
  const split = (text: string) => text.split(',').map((each) => each.trim());
  return z.string().transform(split).pipe(z.array(item));
}

const LOOPBACK = new Set(['localhost', '127.0.0.1', '[::1]']);

export function isLoopbackUrl(url: URL): boolean {
  return LOOPBACK.has(url.hostname);
}

/** Whether two addresses have the same origin, where all names of loopback count as one. */
export function isSameSite(first: URL, second: URL): boolean {
  const isSameHost = first.hostname === second.hostname || [first, second].every(isLoopbackUrl);
  return isSameHost && first.protocol === second.protocol && first.port === second.port;
}

/** Whether nobody on the network can read what is sent there. */
export function isSecureUrl(text: string): boolean {
  const url = URL.parse(text);
  return url?.protocol === 'https:' || (url?.protocol === 'http:' && isLoopbackUrl(url));
}

/** With no user or password, which could be logged with it. */
export function httpUrl(error: string): z.ZodString {
  return matching((url) => /^https?:\/\/[^\s@/]+(\/\S*)?$/i.test(url) && URL.canParse(url), error);
}
