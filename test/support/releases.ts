import type { Assessment, LineStatus, Reply, VersionState } from '#protocol';
import type { TestMesh } from './mesh.js';

/** The skill's first line. */
export async function lineOf(mesh: TestMesh, name: string): Promise<LineStatus> {
  return (await mesh.admin.request('rollout.status', { name })).lines[0]!;
}

export async function stateOf(
  mesh: TestMesh,
  name: string,
  version: string,
): Promise<VersionState | undefined> {
  return (await lineOf(mesh, name)).versions.find((each) => each.version === version)?.state;
}

export async function assessmentOf(mesh: TestMesh, name: string): Promise<Assessment | undefined> {
  return (await lineOf(mesh, name)).rollout?.assessment;
}

/** How many replies came from each version. */
export function versionsIn(replies: Reply<unknown>[]): Record<string, number> {
  const counts: Record<string, number> = {};
  for (const { version = '' } of replies.map(({ meta }) => meta)) {
    counts[version] = (counts[version] ?? 0) + 1;
  }
  return counts;
}
