import { Injectable } from '@nestjs/common';
import semver from 'semver';
import { mayPublishTo, maySee } from '#access';
import { Catalog, deprecationOf, type SkillVersion } from '#catalog';
import { type Deprecation, type KeyInfo, SkillbusError } from '#protocol';
import { type Choice, chooseVersion, type Wish } from './choose-version.js';
import { contractChanged, Fingerprints } from './fingerprints.js';
import { explainAbsence } from './explain-absence.js';
import { prepare, type Skill } from './skill.js';

export interface Resolution {
  skill: Skill;
  understudy?: Skill;
  deprecated?: Deprecation;
}

type Request = Omit<Wish, 'mayPinAny'> & { fingerprint?: string };

/** The catalog as one key sees it. */
@Injectable()
export class SkillDirectory {
  constructor(
    private readonly catalog: Catalog,
    private readonly fingerprints: Fingerprints,
  ) {}

  /** The version that serves this request. Throws if none does, saying what there is instead. */
  async resolve(key: KeyInfo, name: string, request: Request): Promise<Resolution> {
    const { range, fingerprint } = request;
    if (range !== undefined && semver.validRange(range) === null) {
      const cure = 'Give a version such as 1.2.0, or a range such as ^1.2.';
      throw SkillbusError.of('BAD_REQUEST', `"${range}" is not a version. ${cure}`);
    }
    let choice = this.choose(key, name, request);
    if (!choice) {
      await this.catalog.refresh();
      choice = this.choose(key, name, request);
    }
    const chosen = choice && this.find(name, choice.version);
    if (!choice || !chosen) {
      throw explainAbsence(this.catalog, key, { name, range }, () => this.visibleTo(key));
    }

    const live = choice.understudy === undefined ? undefined : this.find(name, choice.understudy);
    const [skill, understudy] = [chosen, live ?? []]
      .flat()
      // A key that may not see the skill is refused by the next stage, and learns nothing here.
      .filter((each) => !maySee(key, each.contract) || this.fingerprints.fits(fingerprint, each));
    if (!skill) throw contractChanged(live ?? chosen);
    return {
      skill,
      understudy,
      deprecated: deprecationOf(this.catalog.release(name), skill.contract),
    };
  }

  find(name: string, version: string): Skill | undefined {
    const found = this.catalog.version(name, version);
    return found && prepare(found);
  }

  /** The default version of every enabled skill that the key may see. */
  visibleTo(key: KeyInfo): SkillVersion[] {
    return [...this.catalog.releases()]
      .filter((release) => !release.disabled)
      .flatMap((release) => this.catalog.defaultVersion(release) ?? [])
      .filter(({ contract }) => maySee(key, contract));
  }

  private choose(key: KeyInfo, name: string, request: Request): Choice | undefined {
    const release = this.catalog.release(name);
    if (!release) return undefined;
    return chooseVersion(release, { ...request, mayPinAny: mayPublishTo(key, release.domain) });
  }
}
