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
