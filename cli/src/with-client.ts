import type { ConnectOptions, Skillbus } from '#client';
import type { ControlOperation, OutputOf, RequestOf } from '#protocol';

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

/** Connects for one request. */
export function ask<Name extends ControlOperation>(
  name: Name,
  request: RequestOf<Name>,
  options?: ConnectOptions,
): Promise<OutputOf<Name>> {
  return withClient((client) => client.request(name, request), options);
}

export function askAllPages<
  Name extends 'approvals.list' | 'keys.list' | 'reviews.list' | 'sign_ins.list',
>(name: Name, request: RequestOf<Name>): Promise<OutputOf<Name>[]> {
  return withClient(async (client) => {
    const pages: OutputOf<Name>[] = [];
    do pages.push(await client.request(name, { ...request, after: pages.at(-1)?.next }));
    while (pages.at(-1)?.next !== undefined);
    return pages;
  });
}
