import { CONSOLE_PATH } from '#protocol';

const HERE = 'http://gateway';

/** It waits in a cookie, which holds 4 kB once it is escaped. */
const MAX_LENGTH = 700;

/** The page to go to after signing in: the one that was asked for, if it is the gateway's own. */
export function localPage(asked: unknown): string {
  const url = typeof asked === 'string' ? URL.parse(asked, HERE) : null;
  // A browser takes a path that starts with two slashes for another site's address.
  if (url?.origin !== HERE || url.pathname.startsWith('//')) return CONSOLE_PATH;
  url.searchParams.delete('sign_in_error');
  const page = url.pathname + url.search;
  return page.length <= MAX_LENGTH ? page : CONSOLE_PATH;
}

export function consolePage(asked: unknown): string {
  const page = localPage(asked);
  return page.startsWith(CONSOLE_PATH) ? page : CONSOLE_PATH;
}
