import semver from 'semver';
import type { Release } from '#catalog';

/** The version that serves a range, or the default line when there is none. */
export function chooseVersion(
  release: Release,
  range: string | undefined,
  mayPinStaged: boolean,
): string | undefined {
  if (range === undefined) return release.lines[release.default_line ?? -1]?.live;

  const lines = Object.values(release.lines);
  const exact = semver.valid(range);
  if (exact && mayPinStaged && lines.some((line) => line.versions.includes(exact))) return exact;
  return semver.maxSatisfying(liveVersions(release), range) ?? undefined;
}

export function liveVersions(release: Release): string[] {
  return Object.values(release.lines).flatMap((line) => line.live ?? []);
}
