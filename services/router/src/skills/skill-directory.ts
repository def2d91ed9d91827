import semver from 'semver';
import { Injectable } from '@nestjs/common';
import {
  Catalog,
  deprecationOf,
  mayPublishTo,
  maySee,
  requirePermissionsFor,
  type SkillVersion,
} from '#mesh-state';
import { type Deprecation, type KeyInfo, SkillbusError } from '#protocol';
import { type Choice, chooseVersion, type VersionQuery } from './choose-version.js';
import { explainNotFound } from './explain-not-found.js';
import { contractChanged, fitsFingerprint } from './fingerprints.js';
import { prepare, type Skill } from './skill.js';

export interface Resolution {
  skill: Skill;
  /** The live version, when `skill` is a canary that was chosen by its share of traffic. */
  liveVersion?: Skill;
  deprecated?: Deprecation;
}

type Request = Omit<VersionQuery, 'mayPinAny'> & {
  fingerprint?: string;
  /** Another skill makes the call, so it may be to an internal skill. */
  isNested?: boolean;
};

/** The catalog as one key sees it. */
@Injectable()
export class SkillDirectory {
  /** By name, so that a page of them needs little sorting. Made again after a change. */
  private offered?: SkillVersion[];

  constructor(private readonly catalog: Catalog) {
    catalog.events.on('change', (kind) => {
      if (kind === 'release' || kind === 'version') this.offered = undefined;
    });
  }

  /** The version that serves this request. Throws if none does, saying what there is instead. */
  async resolve(key: KeyInfo, name: string, request: Request): Promise<Resolution> {
    const { range, fingerprint, isNested } = request;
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
    const isHidden = chosen?.contract.internal && !isNested && !maySee(key, chosen.contract);
    if (!choice || !chosen || isHidden) {
      throw explainNotFound(this.catalog, key, { name, range }, () => this.visibleTo(key));
    }

    const live = choice.liveVersion === undefined ? undefined : this.find(name, choice.liveVersion);
    const [skill, liveVersion] = (live ? [chosen, live] : [chosen])
      // A key that may not see the skill is refused by the next stage, and learns nothing here.
      .filter(
        (each) => !maySee(key, each.contract) || fitsFingerprint(this.catalog, each, fingerprint),
      );
    if (!skill) throw contractChanged(live ?? chosen);
    const deprecated = deprecationOf(this.catalog.release(name), skill.contract);
    return { skill, liveVersion, deprecated };
  }

  /** Like `resolve`, for a key that wants to read about the skill. Throws if it may not. */
  async findVisible(key: KeyInfo, name: string, range?: string): Promise<SkillVersion> {
    const { skill } = await this.resolve(key, name, { range });
    if (!maySee(key, skill.contract)) requirePermissionsFor(skill.contract, key);
    return skill;
  }

  find(name: string, version: string): Skill | undefined {
    const found = this.catalog.version(name, version);
    return found && prepare(found);
  }

  /** The default version of every enabled skill that the key may see. */
  visibleTo(key: KeyInfo): SkillVersion[] {
    this.offered ??= Array.from(this.catalog.releases(), ({ name }) => name)
      .sort()
      .flatMap((name) => this.catalog.offered(name) ?? []);
    return this.offered.filter(({ contract }) => maySee(key, contract));
  }

  private choose(key: KeyInfo, name: string, { range, stickiness }: Request): Choice | undefined {
    const release = this.catalog.release(name);
    if (!release) return undefined;
    return chooseVersion(release, {
      range,
      stickiness,
      mayPinAny: mayPublishTo(key, release.domain),
    });
  }
}
