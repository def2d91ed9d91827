import { Controller } from '@nestjs/common';
import {
  type Actor,
  AdminTrail,
  Catalog,
  LongPolls,
  mayApproveIn,
  mayPublishTo,
  Operation,
  type StoredReview,
  versionId,
} from '#mesh-state';
import {
  type KeyInfo,
  type ParsedRequest,
  type PendingUpdate,
  type RequestOf,
  type Review,
  type ReviewList,
  type ReviewWithFiles,
  SkillbusError,
} from '#protocol';
import { pageOf, sha256 } from '#service-kit';
import type { Publisher } from '../publishing/publisher.js';
import { PublishingService } from '../publishing/publishing.service.js';
import { readSubmission } from '../publishing/submission.js';
import { CatalogStore } from '../storage/catalog-store.js';
import { compareFiles, compareWithLive, filesOf } from './comparison.js';
import { decided, goesLive, toReview } from './review.js';
import { readTextFiles, requestOf } from './submitted-request.js';

@Controller()
export class ReviewsController {
  constructor(
    private readonly publishing: PublishingService,
    private readonly store: CatalogStore,
    private readonly catalog: Catalog,
    private readonly trail: AdminTrail,
    private readonly polls: LongPolls,
  ) {}

  @Operation('reviews.list')
  async list({ key }: Actor, request: ParsedRequest<'reviews.list'>): Promise<ReviewList> {
    await this.catalog.confirm();
    const found = this.visibleTo(key, request);
    const { items, next } = pageOf(found, request, request.mine ? newestFirst : oldestFirst);
    return { reviews: items.map(toReview), next };
  }

  @Operation('reviews.follow')
  async follow({ key }: Actor, request: ParsedRequest<'reviews.follow'>): Promise<PendingUpdate> {
    await this.catalog.confirm();
    return this.polls.untilChanged(key, request, () => {
      const ids = this.visibleTo(key, {}).map(({ id }) => id);
      return { after: sha256(ids.sort().join()).slice(0, 16), pending: ids.length };
    });
  }

  @Operation('reviews.get')
  async get({ key }: Actor, { id }: ParsedRequest<'reviews.get'>): Promise<ReviewWithFiles> {
    const stored = await this.find(key, id);
    const review = { ...stored, ...(stored.state === 'pending' && (await this.forecast(stored))) };
    const { name, compared, files } = review;
    const before =
      compared && (await this.store.read('version', versionId(name, compared.version)));
    const file_changes = compareFiles(before, files);
    const replaced = (before ? filesOf(before) : []).filter(
      (old) => !files.some(({ path, sha256 }) => path === old.path && sha256 === old.sha256),
    );
    return {
      ...toReview(review),
      files: await readTextFiles(this.store, files),
      files_before: await readTextFiles(this.store, replaced),
      file_changes,
    };
  }

  /** It is published in its author's name, and only if it still fits what has been published since. */
  @Operation('reviews.approve')
  async approve(actor: Actor, { id }: ParsedRequest<'reviews.approve'>): Promise<Review> {
    const review = await this.find(actor.key, id);
    if (isOwn(actor.key, review)) {
      const cure = 'Someone else with the role approver must.';
      throw SkillbusError.of('FORBIDDEN', `Nobody approves their own publication. ${cure}`, {
        reason: { kind: 'own_request' },
      });
    }
    requireApprover(actor.key, review);
    try {
      return await this.publishApproved(actor, review);
    } catch (error) {
      const reason = error instanceof SkillbusError ? error.message : 'The registry failed.';
      await this.record(actor, 'reviews.approve_failed', { ...review, reason });
      throw error;
    }
  }

  @Operation('reviews.reject')
  async reject(actor: Actor, { id, reason }: ParsedRequest<'reviews.reject'>): Promise<Review> {
    const review = await this.find(actor.key, id);
    const state = isOwn(actor.key, review) ? 'withdrawn' : 'rejected';
    if (state === 'rejected') requireApprover(actor.key, review);
    const { after, changed } = await this.store.change('review', id, (current = review) =>
      decided(current, state, actor.key.caller, reason),
    );
    if (changed) await this.record(actor, 'reviews.reject', after);
    return toReview(after);
  }

  /** Other versions may have been published or released since it was submitted. */
  private async forecast(
    review: StoredReview,
  ): Promise<Pick<ReviewWithFiles, 'compared' | 'goes_live' | 'forecast'>> {
    const publisher = authorAsPublisher(review, '');
    const request = { ...(await requestOf(this.store, review)), dry_run: true };
    let { compared } = review;
    try {
      compared = this.compare(request, publisher);
      const dryRun = await this.publishing.publish(publisher, request);
      const { takes_calls, cannot_run } = dryRun;
      return { compared, goes_live: goesLive(dryRun), forecast: { takes_calls, cannot_run } };
    } catch (error) {
      if (!(error instanceof SkillbusError) || error.body.retryable) throw error;
      return { compared, goes_live: false, forecast: { blocked: error.message } };
    }
  }

  private compare(request: RequestOf<'publish'>, publisher: Publisher): Review['compared'] {
    return compareWithLive(this.catalog, readSubmission(request, publisher).version.contract);
  }

  /** It is checked, then marked as approved so that nobody can reject it meanwhile, then published. */
  private async publishApproved(actor: Actor, review: StoredReview): Promise<Review> {
    const publisher = authorAsPublisher(review, actor.requestId);
    const request = await requestOf(this.store, review);
    const dryRun = await this.publishing.publish(publisher, { ...request, dry_run: true });
    const seen = { compared: this.compare(request, publisher), goes_live: goesLive(dryRun) };
    const { after, changed } = await this.store.change('review', review.id, (current = review) =>
      decided(
        current.state === 'pending' ? { ...current, ...seen } : current,
        'approved',
        actor.key.caller,
      ),
    );
    if (changed) await this.record(actor, 'reviews.approve', after);
    await this.publishing.publish(publisher, request).catch(async (error: unknown) => {
      if (changed) await this.store.change('review', review.id, () => review);
      throw error;
    });
    return toReview(after);
  }

  private record(actor: Actor, action: string, review: StoredReview): Promise<void> {
    const { id, name: skill, version, digest, state, submitted_by, reason } = review;
    const details = { id, digest, state, submitted_by: submitted_by.name, reason };
    return this.trail.record(actor, { action, skill, version, details });
  }

  private visibleTo(
    key: KeyInfo,
    { mine, state, name }: RequestOf<'reviews.list'>,
  ): StoredReview[] {
    const wanted = state ?? (mine ? undefined : 'pending');
    return [...this.catalog.reviews()]
      .filter((review) => review.state === (wanted ?? review.state))
      .filter((review) => review.name === (name ?? review.name))
      .filter((review) => isVisible(key, review) && (!mine || isOwn(key, review)));
  }

  private async find(key: KeyInfo, id: string): Promise<StoredReview> {
    await this.catalog.confirm();
    const review = await this.store.read('review', id);
    if (review && isVisible(key, review)) return review;
    throw SkillbusError.of('NOT_FOUND', "There is no such review in this key's domains.");
  }
}

function authorAsPublisher({ submitted_by, domains }: StoredReview, requestId: string): Publisher {
  return {
    caller: submitted_by,
    requestId,
    mayPublishTo: (domain) => domains.includes(domain),
    maySee: () => false,
    isAlone: true,
  };
}

function oldestFirst({ submitted_at, id }: StoredReview): string {
  return `${submitted_at} ${id}`;
}

function newestFirst({ submitted_at, id }: StoredReview): string {
  return `${Number.MAX_SAFE_INTEGER - Date.parse(submitted_at)} ${id}`;
}

function isOwn({ caller }: KeyInfo, { submitted_by }: StoredReview): boolean {
  return caller.id === submitted_by.id;
}

function isVisible(key: KeyInfo, { domains }: StoredReview): boolean {
  return domains.every((domain) => mayPublishTo(key, domain) || mayApproveIn(key, domain));
}

function requireApprover(key: KeyInfo, { domains }: StoredReview): void {
  if (domains.every((domain) => mayApproveIn(key, domain))) return;
  const needed = `the role approver in ${domains.join(' and ')}`;
  throw SkillbusError.of('FORBIDDEN', `Deciding this review needs ${needed}.`);
}
