import { shorten } from '#contract';

const MAX_RECORDED_LENGTH = 500;

/** In order: an e-mail address or a link, a long token such as a key, and a number of four digits or more. */
const PRIVATE = [
  /(?<![\w.+-])[\w.+-]+@[\w.-]+|https?:\/\/[!-~]+/g,
  /(?<![\w-])(?=[\w-]*\d)[\w-]{20,}|\bsb_\w+/g,
  /\p{Nd}(?:[ .-]?\p{Nd}){3,}/gu,
];

/** A query has no schema to say what is sensitive, and a report needs only what was asked for. */
export function maskQuery(query: string): string {
  const masked = PRIVATE.reduce((text, pattern) => text.replace(pattern, '#'), query.trim());
  return shorten(masked, MAX_RECORDED_LENGTH);
}
