import semver from 'semver';
import type { Contract } from '#contract';
import {
  type Actor,
  type Author,
  defaultLineOf,
  isAdmin,
  mayPublishTo,
  maySee,
  type Release,
  type SkillVersion,
} from '#mesh-state';
import { SkillbusError } from '#protocol';

export interface Publisher extends Author {
  mayPublishTo(domain: string): boolean;
  maySee(skill: Contract): boolean;
  isAdmin?: boolean;
  /** Set when no other skill is published with this one, so even a dry run must find its steps. */
  isAlone?: boolean;
  /** Set when it is an executor, publishing its own folder. */
  folder?: {
    /** All of the skill's versions there. */
    beside: string[];
    /** True in `skillbus dev` alone, where an edit replaces what was published. */
    isEditable: boolean;
  };
}

export function publisherOf({ key, requestId }: Omit<Actor, 'caller'>): Publisher {
  return {
    caller: key.caller,
    requestId,
    isAdmin: isAdmin(key),
    mayPublishTo: (domain) => mayPublishTo(key, domain),
    maySee: (skill) => maySee(key, skill),
  };
}

/** A name belongs to one domain, so that a team cannot publish a version of another team's skill. */
export function requireOwnership(
  publisher: Publisher,
  contract: Contract,
  release?: Release,
): Release {
  const { name, domain } = contract;
  if (!publisher.mayPublishTo(domain)) {
    const cure = 'Use a key with the publisher role for that domain.';
    throw SkillbusError.of('FORBIDDEN', `${name} is in the domain ${domain}. ${cure}`);
  }
  if (!release) return { name, domain, lines: {} };
  if (release.domain === domain) return release;
  if (publisher.folder?.isEditable || publisher.mayPublishTo(release.domain)) {
    return { ...release, domain };
  }
  throw SkillbusError.of(
    'FORBIDDEN',
    `The name ${name} belongs to the domain ${release.domain}. ` +
      'Choose another name, or move it with a key that may publish to both domains.',
  );
}

export function versionToStore(
  publisher: Publisher,
  candidate: SkillVersion,
  existing?: SkillVersion,
): SkillVersion {
  if (existing?.digest === candidate.digest) return existing;
  if (!existing || (publisher.folder?.isEditable && !existing.retired)) return candidate;
  const { name, version } = candidate.contract;
  if (existing.retired) {
    const cure = 'Give it a version that this skill has never had.';
    throw SkillbusError.of('CONFLICT', `${name} ${version} is retired. ${cure}`);
  }
  throw SkillbusError.of(
    'CONFLICT',
    `${name} ${version} is already published with other content, and a published version never ` +
      `changes. Raise the version in SKILL.md, for example to ${semver.inc(version, 'patch') ?? ''}.`,
  );
}

/** Whether this is an edit of the live version's folder, and not a new folder beside it. */
export function replacesLive({ folder }: Publisher, release: Release, version: string): boolean {
  const live = defaultLineOf(release)?.live;
  if (!folder?.isEditable || live === undefined || folder.beside.includes(live)) return false;
  return !release.lines[semver.major(version)]?.retired.includes(version);
}
