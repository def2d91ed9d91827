import semver from 'semver';
import { mapValues } from '#json';
import type { Line, Release } from '#mesh-state';
import { SkillbusError } from '#protocol';

export function inRange(versions: string[], range = '*'): string[] {
  return versions.filter((version) =>
    semver.satisfies(version, range, { includePrerelease: true }),
  );
}

/** The release without these versions. Throws if that would take traffic from what remains. */
export function retireVersions(release: Release, versions: string[]): Release {
  const { name, default_line } = release;
  const lines = mapValues(release.lines, (line) => retireIn(name, line, versions));
  if (default_line === undefined || lines[default_line]?.live !== undefined) {
    return { ...release, lines };
  }
  if (Object.values(lines).every((line) => line.versions.length === 0)) {
    return { ...release, lines, default_line: undefined };
  }
  throw SkillbusError.of(
    'CONFLICT',
    `Line ${default_line} serves the callers of ${name} who name no version. ` +
      'Make another line the default first.',
  );
}

function retireIn(name: string, line: Line, versions: string[]): Line {
  const stays = (version: string): boolean => !versions.includes(version);
  const remaining = {
    ...line,
    versions: line.versions.filter(stays),
    superseded: line.superseded.filter(stays),
    rolled_back: line.rolled_back.filter(stays),
    retired: [...line.retired, ...line.versions.filter((version) => !stays(version))],
  };
  if (remaining.versions.length === 0) {
    return { ...remaining, live: undefined, rollout: undefined, decisions: [] };
  }
  const inTraffic = [line.live, line.rollout?.version].find(
    (version) => version && !stays(version),
  );
  if (inTraffic === undefined) return remaining;
  throw SkillbusError.of(
    'CONFLICT',
    `${name} ${inTraffic} is taking calls. Replace it or roll it back first, or retire its whole line.`,
  );
}
