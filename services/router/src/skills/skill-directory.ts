import { Injectable } from '@nestjs/common';
import semver from 'semver';
import { mayPublishTo, maySee } from '#access';
import { Catalog, type SkillVersion } from '#catalog';
import { nearestNames } from '#contract';
import { type KeyInfo, SkillbusError } from '#protocol';
import { chooseVersion, liveVersions } from './choose-version.js';
import { prepare, type Skill } from './skill.js';

/** The catalog as one key sees it. */
@Injectable()
export class SkillDirectory {
  constructor(private readonly catalog: Catalog) {}

  /** The version that serves this key. Throws `SKILL_NOT_FOUND`, saying what there is instead. */
  async find(key: KeyInfo, name: string, range?: string): Promise<Skill> {
    if (range !== undefined && semver.validRange(range) === null) {
      const cure = 'Give a version such as 1.2.0, or a range such as ^1.2.';
      throw SkillbusError.of('BAD_REQUEST', `"${range}" is not a version. ${cure}`);
    }
    if (!this.lookUp(key, name, range)) await this.catalog.refresh();
    const version = this.lookUp(key, name, range);
    if (!version) throw this.notFound(key, name, range);
    return prepare(version);
  }

  exact(name: string, version: string): Skill {
    const found = this.catalog.version(name, version);
    if (!found) throw SkillbusError.of('SKILL_NOT_FOUND', `${name} has no version ${version}.`);
    return prepare(found);
  }

  /** The default version of every skill that the key may see. */
  visibleTo(key: KeyInfo): SkillVersion[] {
    return [...this.catalog.releases()]
      .flatMap(({ name }) => this.lookUp(key, name) ?? [])
      .filter(({ contract }) => maySee(key, contract));
  }

  private lookUp(key: KeyInfo, name: string, range?: string): SkillVersion | undefined {
    const release = this.catalog.release(name);
    const version = release && chooseVersion(release, range, mayPublishTo(key, release.domain));
    return version === undefined ? undefined : this.catalog.version(name, version);
  }

  private notFound(key: KeyInfo, name: string, range?: string): SkillbusError {
    const release = this.catalog.release(name);
    const served = (release ? liveVersions(release) : []).filter((version) => {
      const contract = this.catalog.version(name, version)?.contract;
      return contract && maySee(key, contract);
    });
    if (range !== undefined && served.length > 0) {
      const message = `No live version of ${name} matches ${range}. It has ${served.join(', ')}.`;
      return SkillbusError.of('SKILL_NOT_FOUND', message);
    }

    const shown = name.slice(0, 80);
    const names = this.visibleTo(key).map(({ contract }) => contract.name);
    const suggestions = nearestNames(shown, names);
    const cure =
      suggestions.length > 0
        ? `Did you mean ${suggestions.join(' or ')}?`
        : 'Use a name from the list of skills.';
    const message = `No live skill is named ${JSON.stringify(shown)}. ${cure}`;
    return SkillbusError.of('SKILL_NOT_FOUND', message, { suggestions });
  }
}
