import type { ConnectOptions, Skillbus } from '#client';

/** Connects for the length of `work`, by default as SKILLBUS_URL and SKILLBUS_KEY say. */
export async function withClient<Result>(
  work: (client: Skillbus) => Promise<Result>,
  options?: ConnectOptions,
): Promise<Result> {
  const { connect } = await import('#client');
  const client = await connect(options);
  try {
    return await work(client);
  } finally {
    await client.close();
  }
}

export async function allPages<Page extends { next?: string }>(
  fetchPage: (after?: string) => Promise<Page>,
): Promise<Page[]> {
  const pages: Page[] = [];
  do pages.push(await fetchPage(pages.at(-1)?.next));
  while (pages.at(-1)?.next !== undefined);
  return pages;
}
