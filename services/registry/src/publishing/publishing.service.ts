import { Injectable } from '@nestjs/common';
import semver from 'semver';
import { Catalog, type Release, type SkillVersion, versionId } from '#catalog';
import type { Contract } from '#contract';
import { type Publication, type PublishRequest, SkillbusError } from '#protocol';
import { AdminTrail, type Author } from '../admin-trail.js';
import { CatalogStore } from '../catalog-store.js';
import { addVersion } from './add-version.js';
import { faultInFallbacks } from './fallback-rules.js';
import { readSubmission } from './submission.js';

export interface Publisher extends Author {
  mayPublishTo(domain: string): boolean;
  /** True only for the executors of `skillbus dev`. */
  mayReplace: boolean;
}

@Injectable()
export class PublishingService {
  constructor(
    private readonly store: CatalogStore,
    private readonly catalog: Catalog,
    private readonly trail: AdminTrail,
  ) {}

  /** Each step can be repeated, so publishing again finishes a publication that was cut short. */
  async publish(publisher: Publisher, request: PublishRequest): Promise<Publication> {
    const {
      version: candidate,
      contents,
      warnings,
    } = readSubmission(request.source, publisher.caller);
    const { contract, digest } = candidate;
    const { name, version } = contract;
    if (!publisher.mayPublishTo(contract.domain)) {
      const cure = 'Use a key with the publisher role for that domain.';
      throw SkillbusError.of('FORBIDDEN', `${name} is in the domain ${contract.domain}. ${cure}`);
    }

    await this.catalog.confirm();
    if (this.catalog.version(name, version)?.digest !== digest) this.checkFallbacks(contract);
    const { after: owned } = await this.store.change('release', name, (release) =>
      ownedBy(publisher, contract, release),
    );
    for (const [hash, content] of contents) await this.store.putFile(hash, content);
    const stored = await this.store.change('version', versionId(name, version), (existing) =>
      unlessPublished(publisher, candidate, existing),
    );
    const released = await this.store.change('release', name, (release = owned) =>
      addVersion(release, version, request.staged ?? false),
    );

    const { fingerprint } = stored.after;
    const state = released.after.lines[semver.major(version)]?.live === version ? 'live' : 'staged';
    const created = stored.changed || released.changed;
    if (created) {
      const details = { digest, fingerprint, state };
      await this.trail.record(publisher, { action: 'publish', skill: name, version, details });
    }
    return { name, version, digest, fingerprint, created, state, warnings };
  }

  private checkFallbacks(contract: Contract): void {
    const fault = faultInFallbacks(contract, (name) => this.currentContracts(name));
    if (fault) throw SkillbusError.of('CONFLICT', fault);
  }

  private currentContracts(name: string): Contract[] {
    return Object.values(this.catalog.release(name)?.lines ?? {})
      .flatMap(({ versions, live }) => versions.filter((v) => !live || semver.gte(v, live)))
      .flatMap((version) => this.catalog.version(name, version)?.contract ?? []);
  }
}

/** A name belongs to one domain, so that a team cannot publish a version of another team's skill. */
function ownedBy(publisher: Publisher, contract: Contract, release?: Release): Release {
  const { name, domain } = contract;
  if (!release) return { name, domain, lines: {} };
  if (release.domain === domain) return release;
  if (publisher.mayReplace || publisher.mayPublishTo(release.domain)) return { ...release, domain };
  throw SkillbusError.of(
    'FORBIDDEN',
    `The name ${name} belongs to the domain ${release.domain}. ` +
      'Choose another name, or move it with a key that may publish to both domains.',
  );
}

function unlessPublished(
  publisher: Publisher,
  candidate: SkillVersion,
  existing?: SkillVersion,
): SkillVersion {
  if (existing?.digest === candidate.digest) return existing;
  if (!existing || publisher.mayReplace) return candidate;
  const { name, version } = candidate.contract;
  throw SkillbusError.of(
    'CONFLICT',
    `${name} ${version} is already published with other content, and a published version never ` +
      `changes. Raise the version in SKILL.md, for example to ${semver.inc(version, 'patch') ?? ''}.`,
  );
}
