/** Asks for each page with the `next` of the one before. */
export async function allPages<Page extends { next?: string }>(
  read: (after?: string) => Promise<Page>,
): Promise<Page[]> {
  const pages: Page[] = [];
  do pages.push(await read(pages.at(-1)?.next));
  while (pages.at(-1)?.next !== undefined);
  return pages;
}
