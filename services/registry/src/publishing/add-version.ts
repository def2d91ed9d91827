import semver from 'semver';
import type { Release } from '#catalog';

/**
 * Puts a version on its line. It goes live only where that moves nobody's traffic: as the skill's
 * first, or as the first of an older line, which callers reach only by asking for it.
 */
export function addVersion(release: Release, version: string, staged: boolean): Release {
  const major = semver.major(version);
  const line = release.lines[major];
  if (line?.versions.includes(version)) return release;

  const isFirst = Object.keys(release.lines).length === 0;
  const opensOlderLine = !line && major < (release.default_line ?? 0);
  const goesLive = !staged && (isFirst || opensOlderLine);
  return {
    ...release,
    default_line: isFirst && goesLive ? major : release.default_line,
    lines: {
      ...release.lines,
      [major]: {
        ...line,
        versions: semver.sort([...(line?.versions ?? []), version]),
        live: goesLive ? version : line?.live,
      },
    },
  };
}
