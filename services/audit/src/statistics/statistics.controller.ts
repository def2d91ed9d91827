import { Controller } from '@nestjs/common';
import {
  type Actor,
  Catalog,
  isRetired,
  mayPublishTo,
  Operation,
  type Release,
  versionsOf,
} from '#mesh-state';
import {
  type CallerCount,
  type CallersRequest,
  type Evidence,
  type EvidenceRequest,
  type Fleet,
  type HealthReport,
  type KeyInfo,
  type ParsedRequest,
  SkillbusError,
  type SkillHealth,
  type Traffic,
  UNUSED_AFTER_DAYS,
} from '#protocol';
import { Internal, pageOf } from '#service-kit';
import { Database } from '../database/database.js';
import { Backlog } from '../stream/backlog.js';
import { evidenceFor } from './evidence.js';
import { fleetSkillOf } from './fleet-skill.js';
import { rollUpCounts } from './roll-up-counts.js';
import { countableSince, DAY, HOUR } from './slots.js';
import { attemptsOverTime, figuresOfMany, repliesOverTime } from './traffic.js';
import { callersOf, usageOfMany } from './usage.js';

const CATCH_UP_MS = 3000;
/** Short, as a bad canary is better judged now on what is indexed than later on everything. */
const EVIDENCE_CATCH_UP_MS = 500;

@Controller()
export class StatisticsController {
  constructor(
    private readonly database: Database,
    private readonly backlog: Backlog,
    private readonly catalog: Catalog,
  ) {}

  @Internal('mesh.audit.evidence')
  async evidence(request: EvidenceRequest): Promise<Evidence> {
    const askedAt = Date.now();
    const isCurrent = await this.backlog.catchUp(EVIDENCE_CATCH_UP_MS);
    const asOf = isCurrent ? askedAt : await this.timeOfLastIndexed();
    await rollUpCounts(this.database.writes);
    // Not on the searches' connection, where an operator's slow query would delay a rollback.
    const evidence = await evidenceFor(this.database.lookups, request);
    return { as_of: new Date(asOf).toISOString(), ...evidence };
  }

  @Internal('mesh.audit.callers')
  async callers({ skill, versions, since }: CallersRequest): Promise<CallerCount[]> {
    if (!(await this.backlog.catchUp(CATCH_UP_MS))) {
      throw SkillbusError.of('UNAVAILABLE', 'The audit trail is not up to date.');
    }
    await rollUpCounts(this.database.writes);
    return callersOf(this.database.lookups, skill, Date.parse(since), versions);
  }

  @Operation('health')
  async health({ key }: Actor, request: ParsedRequest<'health'>): Promise<HealthReport> {
    const since = await this.prepare(request, DAY);
    const { items, next } = pageOf(
      this.releasesFor(key, request.name),
      request,
      ({ name }) => name,
    );

    const names = items.map(({ name }) => name);
    const usageOf = await usageOfMany(this.database.searches, names, since);
    const skills = items.map((release): SkillHealth => {
      const { name, domain } = release;
      const usage = usageOf(name);
      return { name, domain, ...usage, unused: this.isUnused(release, usage.last_called_at) };
    });
    return { since: new Date(since).toISOString(), until: new Date().toISOString(), skills, next };
  }

  @Operation('fleet')
  async fleet({ key }: Actor, request: ParsedRequest<'fleet'>): Promise<Fleet> {
    const since = await this.prepare(request, HOUR);
    const { items, next } = pageOf(this.releasesFor(key, undefined), request, ({ name }) => name);
    const entries = items.flatMap((release) => fleetSkillOf(this.catalog, release) ?? []);
    const names = entries.map(({ name }) => name);
    const figuresFor = await figuresOfMany(this.database.searches, names, since);
    const skills = entries.map((entry) => ({ ...entry, ...figuresFor(entry.name) }));
    return { since: new Date(since).toISOString(), skills, next };
  }

  @Operation('traffic')
  async traffic({ key }: Actor, request: ParsedRequest<'traffic'>): Promise<Traffic> {
    const { name, version } = request;
    const since = await this.prepare(request, HOUR);
    this.requireOwn(key, name);
    const { searches } = this.database;
    return version === undefined
      ? repliesOverTime(searches, name, since)
      : attemptsOverTime(searches, name, since, version);
  }

  /** Catches up with the catalog and the trail, and gives the start of the period to count. */
  private async prepare({ since }: { since?: string }, usualMs: number): Promise<number> {
    await Promise.all([this.catalog.refresh(), this.backlog.catchUp(CATCH_UP_MS)]);
    await rollUpCounts(this.database.writes);
    const asked = since === undefined ? Date.now() - usualMs : Date.parse(since);
    return countableSince(asked, Date.now());
  }

  private releasesFor(key: KeyInfo, name: string | undefined): Release[] {
    if (name !== undefined) return [this.requireOwn(key, name)];
    const own = [...this.catalog.releases()].filter(({ domain }) => mayPublishTo(key, domain));
    return own.filter((release) => !isRetired(release));
  }

  private requireOwn(key: KeyInfo, name: string): Release {
    const release = this.catalog.release(name);
    if (release && mayPublishTo(key, release.domain)) return release;
    const cure = 'Ask for health without a name to see those that it has.';
    throw SkillbusError.of('SKILL_NOT_FOUND', `This key's domains have no skill ${name}. ${cure}`);
  }

  private isUnused(release: Release, lastCalledAt = ''): boolean {
    const longAgo = new Date(Date.now() - UNUSED_AFTER_DAYS * DAY).toISOString();
    const isOld = versionsOf(release).some(
      (version) => (this.catalog.version(release.name, version)?.published_at ?? longAgo) < longAgo,
    );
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
