import { Injectable } from '@nestjs/common';
import { mayPublishTo } from '#access';
import { Catalog, isRetired, type Release } from '#catalog';
import {
  type CallerCount,
  type CallersRequest,
  type Evidence,
  type EvidenceRequest,
  type HealthReport,
  type KeyInfo,
  SkillbusError,
  type SkillHealth,
  UNUSED_AFTER_DAYS,
} from '#protocol';
import { pageOf } from '#runtime';
import { Database } from '../database/database.js';
import { Backlog } from '../indexing/backlog.js';
import { evidenceFor } from './evidence.js';
import type { HealthDto } from './health.dto.js';
import { countableSince, DAY } from './slots.js';
import { callersOf, usageOf } from './usage.js';

const CATCH_UP_MS = 3000;
/** Short, as a bad canary is better judged now on what is indexed than later on everything. */
const EVIDENCE_CATCH_UP_MS = 500;

@Injectable()
export class StatisticsService {
  constructor(
    private readonly database: Database,
    private readonly backlog: Backlog,
    private readonly catalog: Catalog,
  ) {}

  async evidence(request: EvidenceRequest): Promise<Evidence> {
    const askedAt = Date.now();
    const isCurrent = await this.backlog.catchUp(EVIDENCE_CATCH_UP_MS);
    const asOf = isCurrent ? askedAt : await this.timeOfLastIndexed();
    // Not on the searches' connection, where an operator's slow query would delay a rollback.
    const evidence = await evidenceFor(this.database.lookups, request);
    return { as_of: new Date(asOf).toISOString(), ...evidence };
  }

  async callers({ skill, versions, since }: CallersRequest): Promise<CallerCount[]> {
    if (!(await this.backlog.catchUp(CATCH_UP_MS))) {
      throw SkillbusError.of('UNAVAILABLE', 'The audit trail is not up to date.');
    }
    return callersOf(this.database.lookups, skill, Date.parse(since), versions);
  }

  async health(key: KeyInfo, request: HealthDto): Promise<HealthReport> {
    const asked = request.since === undefined ? Date.now() - DAY : Date.parse(request.since);
    const since = countableSince(asked, Date.now());
    await Promise.all([this.catalog.refresh(), this.backlog.catchUp(CATCH_UP_MS)]);
    const { items, next } = pageOf(
      this.releasesFor(key, request.name),
      request,
      ({ name }) => name,
    );

    const skills: SkillHealth[] = [];
    for (const release of items) {
      const { name, domain } = release;
      const usage = await usageOf(this.database.searches, name, since);
      skills.push({ name, domain, ...usage, unused: this.isUnused(release, usage.last_called_at) });
    }
    return { since: new Date(since).toISOString(), skills, next };
  }

  private releasesFor(key: KeyInfo, name: string | undefined): Release[] {
    const own = [...this.catalog.releases()].filter(({ domain }) => mayPublishTo(key, domain));
    if (name === undefined) return own.filter((release) => !isRetired(release));
    const named = own.filter((release) => release.name === name);
    if (named.length > 0) return named;
    const cure = 'Leave the name out to see those that it has.';
    throw SkillbusError.of('SKILL_NOT_FOUND', `This key's domains have no skill ${name}. ${cure}`);
  }

  private isUnused({ name, lines }: Release, lastCalledAt = ''): boolean {
    const longAgo = new Date(Date.now() - UNUSED_AFTER_DAYS * DAY).toISOString();
    const isOld = Object.values(lines)
      .flatMap((line) => line.versions)
      .some((version) => (this.catalog.version(name, version)?.published_at ?? longAgo) < longAgo);
    return isOld && lastCalledAt < longAgo;
  }

  private async timeOfLastIndexed(): Promise<number> {
    const last = await this.database.lookups
      .selectFrom('audit_records')
      .select('at')
      .orderBy('position', 'desc')
      .limit(1)
      .executeTakeFirst();
    return last?.at ?? 0;
  }
}
