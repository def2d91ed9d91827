import { Controller } from '@nestjs/common';
import {
  type Actor,
  AdminTrail,
  Catalog,
  Notices,
  Operation,
  type StoredReview,
} from '#mesh-state';
import { type ParsedRequest, type Publication, type RequestOf, SkillbusError } from '#protocol';
import { Logger } from '#service-kit';
import { type Publisher, publisherOf } from '../publishing/publisher.js';
import { PublishingService } from '../publishing/publishing.service.js';
import { readSubmission } from '../publishing/submission.js';
import { RegistryConfig } from '../registry.config.js';
import { CatalogStore } from '../storage/catalog-store.js';
import { compareWithLive } from './comparison.js';
import { decided, isPendingFor, newReview } from './review.js';

const MAX_PENDING_PER_CALLER = 500;

/** Publishes at once, unless the mesh requires review: then a valid new version is held for one. */
@Controller()
export class PublishController {
  constructor(
    private readonly publishing: PublishingService,
    private readonly store: CatalogStore,
    private readonly catalog: Catalog,
    private readonly trail: AdminTrail,
    private readonly notices: Notices,
    private readonly config: RegistryConfig,
    private readonly logger: Logger,
  ) {}

  @Operation('publish')
  async publish(actor: Actor, request: ParsedRequest<'publish'>): Promise<Publication> {
    const publisher = publisherOf(actor);
    if (!this.config.requireReview) return this.publishing.publish(publisher, request);

    const dryRun = await this.publishing.publish(publisher, { ...request, dry_run: true });
    if (request.dry_run || !dryRun.created) return dryRun;

    const { contract } = readSubmission(request, publisher).version;
    const { name, domain } = contract;
    const domains = [...new Set([domain, this.catalog.release(name)?.domain ?? domain])];
    const compared = compareWithLive(this.catalog, contract);
    const submitted = newReview(publisher.caller, request, dryRun, { domains, compared });
    const review = await this.hold(publisher, submitted, request);
    // Approved and yet new: the registry stopped between the two steps.
    if (review.state === 'approved') return this.publishing.publish(publisher, request);
    throw refusalFor(review);
  }

  private async hold(
    publisher: Publisher,
    review: StoredReview,
    { source }: RequestOf<'publish'>,
  ): Promise<StoredReview> {
    const others = [...this.catalog.reviews()].filter(
      ({ id, state, submitted_by }) =>
        state === 'pending' && submitted_by.id === publisher.caller.id && id !== review.id,
    );
    if (others.length >= MAX_PENDING_PER_CALLER) {
      const cure = 'Have some decided, or withdraw them.';
      throw SkillbusError.of('RATE_LIMITED', `${others.length} of your reviews are open. ${cure}`);
    }
    for (const { sha256, base64 } of source.files) {
      if (base64 !== undefined) await this.store.putFile(sha256, Buffer.from(base64, 'base64'));
    }
    const { after, changed } = await this.store.change('review', review.id, (current) =>
      current && current.state !== 'withdrawn' ? current : review,
    );
    if (!changed) return after;

    const outdated = others.filter((other) => isPendingFor(other, publisher.caller, review));
    for (const earlier of outdated) await this.withdraw(earlier, review);
    await this.announce(publisher, review);
    return after;
  }

  private async withdraw(earlier: StoredReview, { id, submitted_by }: StoredReview): Promise<void> {
    await this.store.change('review', earlier.id, (current = earlier) =>
      current.state === 'pending'
        ? decided(current, 'withdrawn', submitted_by, `Replaced by the review ${id}.`)
        : current,
    );
  }

  private async announce(publisher: Publisher, review: StoredReview): Promise<void> {
    const { id, name: skill, version, digest, submitted_at: at } = review;
    const details = { id, digest };
    await this.trail.record(publisher, { action: 'reviews.open', skill, version, details });
    const summary =
      `${publisher.caller.name} asks to publish ${skill} ${version}. ` +
      `To read it: skillbus reviews show ${id}`;
    const data = { review_id: id, skill, version };
    await this.notices
      .send({ id: `review-${id}`, type: 'review.requested', at, summary, data })
      .catch((err: unknown) => this.logger.warn({ err }, `The review ${id} was not announced`));
  }
}

function refusalFor({ id, name, version, state, decided_by, reason }: StoredReview): SkillbusError {
  if (state === 'rejected') {
    const what = `${decided_by?.name ?? 'An approver'} rejected exactly this ${name} ${version}`;
    const message = `Change it before you publish it again. ${what}${reason ? `: ${reason}` : '.'}`;
    return SkillbusError.of('FORBIDDEN', message, { review_id: id });
  }
  return SkillbusError.of(
    'APPROVAL_REQUIRED',
    `${name} ${version} is sound, and will be published once a second person approves it, in the ` +
      `console or with: skillbus reviews approve ${id}`,
    { review_id: id },
  );
}
