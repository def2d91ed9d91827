import semver from 'semver';
import { Controller } from '@nestjs/common';
import { type SkillSource, traitsOf } from '#contract';
import {
  type Actor,
  Catalog,
  lineOf,
  mayPublishTo,
  Operation,
  type SkillVersion,
  versionsOf,
} from '#mesh-state';
import { type DraftCheck, type DraftStart, type ParsedRequest, SkillbusError } from '#protocol';
import { Internal } from '#service-kit';
import { shapeOf } from '#tool-formats';
import { goesLiveUnlessStaged } from '../publishing/add-version.js';
import { requireOwnership, publisherOf } from '../publishing/publisher.js';
import { PublishingService } from '../publishing/publishing.service.js';
import { readSubmission } from '../publishing/submission.js';
import { RegistryConfig } from '../registry.config.js';
import { compareFiles, compareWithLive, filesOf, listsAllFiles } from '../reviews/comparison.js';
import { isPendingFor, toReview } from '../reviews/review.js';
import { readTextFiles, requestOf } from '../reviews/submitted-request.js';
import { CatalogStore } from '../storage/catalog-store.js';

/** What an editor needs before it publishes. Nothing here stores anything. */
@Controller()
export class DraftsController {
  constructor(
    private readonly publishing: PublishingService,
    private readonly store: CatalogStore,
    private readonly catalog: Catalog,
    private readonly config: RegistryConfig,
  ) {}

  @Operation('drafts.start')
  async start(
    actor: Actor,
    { name, version, review }: ParsedRequest<'drafts.start'>,
  ): Promise<DraftStart> {
    if (review && version)
      throw SkillbusError.of('BAD_REQUEST', 'Give version or review, not both.');
    await this.catalog.confirm();
    return review ? this.fromReview(actor, name, review) : this.fromPublished(actor, name, version);
  }

  private async fromPublished({ key }: Actor, name: string, asked?: string): Promise<DraftStart> {
    const release = this.catalog.release(name);
    const usual = this.catalog.defaultVersion(release)?.contract.version;
    const version = asked ?? usual ?? versionsOf(release).at(-1) ?? '';
    const found = this.catalog.version(name, version);
    if (!release || !found || !mayPublishTo(key, release.domain)) {
      throw SkillbusError.of('NOT_FOUND', "There is no such version in this key's domains.");
    }
    const { versions = [], retired = [] } = lineOf(release, version) ?? {};
    const [latest = version] = semver.rsort([...versions, ...retired]);
    return { ...(await this.open(found)), next_version: semver.inc(latest, 'patch') ?? latest };
  }

  private async fromReview(actor: Actor, name: string, id: string): Promise<DraftStart> {
    const review = await this.store.read('review', id);
    if (review?.name !== name || !review.domains.every((each) => mayPublishTo(actor.key, each))) {
      throw SkillbusError.of('NOT_FOUND', "There is no such review in this key's domains.");
    }
    const { version } = readSubmission(await requestOf(this.store, review), publisherOf(actor));
    return {
      ...(await this.open(version)),
      next_version: review.version,
      review: toReview(review),
    };
  }

  private async open(found: SkillVersion): Promise<Omit<DraftStart, 'next_version'>> {
    const { contract, sources, other_files = [], from_folder } = found;
    const { name, version } = contract;
    if (!traitsOf(contract).editable) {
      throw SkillbusError.of('CONFLICT', `${name} is not an HTTP skill. Edit it in its folder.`);
    }
    if (!sources) {
      const cause = `The registry has the contract of ${name} ${version}, but not its files.`;
      const cure = 'Publish a new version from its folder, and that one can be edited here.';
      throw SkillbusError.of('CONFLICT', `${cause} ${cure}`);
    }
    return {
      version,
      from_folder,
      files: await readTextFiles(this.store, sources),
      other_files: other_files.map(({ path, sha256 }) => ({ path, sha256 })),
      lists_all_files: listsAllFiles(found),
    };
  }

  @Operation('drafts.check')
  async check(actor: Actor, request: ParsedRequest<'drafts.check'>): Promise<DraftCheck> {
    const publisher = publisherOf(actor);
    const dryRun = await this.publishing.publish(publisher, { ...request, dry_run: true });
    const { name, version, digest, created } = dryRun;
    const draft = readSubmission(request, publisher).version;
    const { contract } = draft;
    const compared = created ? compareWithLive(this.catalog, contract) : undefined;
    const before = compared && this.catalog.version(name, compared.version);
    const { staged, override } = request;
    const replaced = [...this.catalog.reviews()].find(
      (review) =>
        isPendingFor(review, publisher.caller, dryRun) &&
        (review.digest !== digest || review.staged !== staged || review.override !== override),
    );
    return {
      ...dryRun,
      compared,
      contract,
      input: shapeOf(contract.input_schema),
      needs_review: this.config.requireReview,
      file_changes: created ? compareFiles(before, filesOf(draft)) : [],
      can_stage: goesLiveUnlessStaged(this.catalog.release(name), version),
      replaces: created && this.config.requireReview ? replaced?.id : undefined,
    };
  }

  /** A test call may do no more than the key could do by publishing the skill by itself. */
  @Internal('mesh.registry.draft')
  async readForCall({
    key_id,
    source,
  }: {
    key_id: string;
    source: SkillSource;
  }): Promise<SkillVersion> {
    await this.catalog.confirm();
    const key = this.catalog.key(key_id);
    if (!key) throw SkillbusError.of('UNAUTHENTICATED', 'This mesh does not know that key.');
    const publisher = publisherOf({ key, requestId: '' });
    const { version } = readSubmission({ source }, publisher);
    const { name, effect, implementation } = version.contract;
    requireOwnership(publisher, version.contract, this.catalog.release(name));
    if (implementation.kind !== 'http') {
      throw SkillbusError.of('BAD_REQUEST', 'Only an HTTP skill can be called unpublished.');
    }
    if (this.config.requireReview && (effect !== 'read' || implementation.method !== 'GET')) {
      throw SkillbusError.of(
        'FORBIDDEN',
        'In this mesh a second person must see a skill before it can change anything, so a test ' +
          'call must be a read with the method GET. Submit it staged, and call it once approved.',
      );
    }
    return version;
  }
}
