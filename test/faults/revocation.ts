import type { Skillbus } from '#client';
import { eventually, type TestMesh } from '../support/index.js';
import { codeOf, repeat } from '../support/skill.js';

const REFUSALS = /^skillbus_invocations_total\{.*outcome="UNAUTHENTICATED"\} (\d+)$/m;
const BURST = 8;

/**
 * Makes a key that works. The returned function revokes it, and gives how long after that the last
 * call that was still accepted was sent, once every router has been seen to refuse it.
 */
export async function prepareRevocation(
  mesh: TestMesh,
  doomed: { url: string },
): Promise<() => Promise<number>> {
  const key = await eventually(() => mesh.keyFor());
  // With its key revoked, a client on the doomed node could not connect again, to reach any router.
  const { url } = mesh.brokers.find((broker) => broker !== doomed)!;
  const client = await eventually(() => mesh.clientFor(key, { url }));
  await eventually(async () => (await client.invoke('spare', { id: '0' })).ok);

  return async () => {
    const before = await refusalsByRouter(mesh);
    await eventually(() => mesh.admin.request('keys.revoke', { key }), { timeoutMs: 60_000 });
    const revokedAt = Date.now();
    let lagMs = 0;
    await eventually(async () => {
      const sentAt = Date.now();
      const codes = await burst(client);
      if (codes.includes('ok')) lagMs = sentAt - revokedAt;
      const after = await refusalsByRouter(mesh);
      const allRefuse = after.every((count, router) => count > before[router]!);
      return allRefuse && codes.every((code) => code === 'UNAUTHENTICATED');
    });
    await client.close();
    return lagMs;
  };
}

function burst(client: Skillbus): Promise<string[]> {
  return repeat(BURST, BURST, async () => codeOf(await client.invoke('spare', { id: '0' })));
}

async function refusalsByRouter(mesh: TestMesh): Promise<number[]> {
  const scraped = await Promise.all(mesh.replicas('router').map((router) => router.metrics()));
  return scraped.map((text) => Number(REFUSALS.exec(text)?.[1] ?? 0));
}
