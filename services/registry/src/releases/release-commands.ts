import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { nearestNames } from '#contract';
import {
  type Actor,
  type AdminAction,
  AdminTrail,
  Catalog,
  mayPublishTo,
  type Release,
} from '#mesh-state';
import { type ReleaseStatus, SkillbusError } from '#protocol';
import { CatalogStore, type WriteResult } from '../storage/catalog-store.js';
import { statusOf } from './release-status.js';

/** What all operations on a release share: check the key's domain, store a change, return the status. */
@Injectable()
export class ReleaseCommands {
  constructor(
    private readonly store: CatalogStore,
    private readonly catalog: Catalog,
    private readonly trail: AdminTrail,
  ) {}

  async run(
    actor: Actor,
    name: string,
    command: (release: Release) => Release | Promise<Release>,
  ): Promise<ReleaseStatus> {
    const release = await this.requireManaged(actor, name);
    return statusOf(this.catalog, await command(release));
  }

  /** Runs a command that only sets fields. If it changes nothing, nothing is stored or recorded. */
  edit(
    actor: Actor,
    skill: string,
    action: AdminAction,
    edit: (release: Release) => Release,
  ): Promise<ReleaseStatus> {
    return this.run(actor, skill, async () => {
      const { after, changed } = await this.change(skill, (release) => {
        const edited = edit(release);
        return isDeepStrictEqual(edited, release) ? release : edited;
      });
      if (changed) await this.trail.record(actor, { ...action, skill });
      return after;
    });
  }

  change(name: string, decide: (release: Release) => Release): Promise<WriteResult<Release>> {
    return this.store.change('release', name, (release) => {
      if (!release) throw unknownSkill(name, []);
      return decide(release);
    });
  }

  private async requireManaged({ key }: Actor, name: string): Promise<Release> {
    await this.catalog.confirm();
    const release = this.catalog.release(name);
    if (release && mayPublishTo(key, release.domain)) return release;
    if (release) {
      const cure = `Use a key with the publisher role for the domain ${release.domain}.`;
      throw SkillbusError.of('FORBIDDEN', `This key may not manage ${name}. ${cure}`, {
        reason: { kind: 'outside_domains' },
      });
    }
    const own = [...this.catalog.releases()].filter(({ domain }) => mayPublishTo(key, domain));
    const names = own.map((each) => each.name);
    throw unknownSkill(name, nearestNames(name, names));
  }
}

function unknownSkill(name: string, suggestions: string[]): SkillbusError {
  const cure =
    suggestions.length > 0 ? `Did you mean ${suggestions.join(' or ')}?` : 'Publish it first.';
  return SkillbusError.of('SKILL_NOT_FOUND', `No skill is named ${name}. ${cure}`, { suggestions });
}
