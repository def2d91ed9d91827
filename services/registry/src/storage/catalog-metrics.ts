import { Injectable } from '@nestjs/common';
import type { Gauge } from 'prom-client';
import { mapValues } from '#json';
import { Catalog, deprecationOf, type Line, type Release, skillsNeededBy } from '#mesh-state';
import { weightOf } from '#protocol';
import { Metrics } from '#service-kit';

/** Long enough for a dashboard of a month, with its wide steps, to come across each one. */
const DECISION_SHOWN_MS = 24 * 3_600_000;

/** Each is `skillbus_<name>`, with the label `skill` and those that are listed. */
const GAUGES = {
  skill_info: [
    "Always 1. The labels describe a skill's default version.",
    ['version', 'domain', 'kind', 'critical', 'state'],
  ],
  skill_timeout_seconds: ["The default version's timeout for each attempt.", []],
  skill_dependency_info: ['Always 1. The skill needs, or falls back to, another.', ['dependency']],
  deprecation_info: ['Always 1. A live version is deprecated.', ['version', 'replacement']],
  rollout_weight_percent: ["A version's share of its line's calls in a rollout.", ['version']],
  rollout_decision_timestamp_seconds: [
    'When traffic was moved, in the last day.',
    ['version', 'action', 'weight'],
  ],
} as const;

/** What alerts and dashboards must know of contracts and releases. It is read anew at each scrape. */
@Injectable()
export class CatalogMetrics {
  private readonly gauges: Record<keyof typeof GAUGES, Gauge>;

  constructor(
    private readonly catalog: Catalog,
    metrics: Metrics,
  ) {
    this.gauges = mapValues(GAUGES, ([help, further], name) =>
      metrics.gauge({ name: `skillbus_${name}`, help, labelNames: ['skill', ...further] }),
    );

    metrics.beforeScrape('catalog', () => {
      for (const gauge of Object.values(this.gauges)) gauge.reset();
      for (const release of catalog.releases()) this.describe(release);
    });
  }

  private describe(release: Release): void {
    this.describeContract(release);
    for (const line of Object.values(release.lines)) {
      this.describeDeprecation(release, line);
      this.describeRollout(release.name, line);
    }
  }

  private describeContract(release: Release): void {
    const { contract } = this.catalog.defaultVersion(release) ?? {};
    if (!contract) return;
    const { name: skill, version, domain } = contract;
    const { kind } = contract.implementation;
    const critical = String(contract.critical);
    const state = release.disabled ? 'disabled' : 'enabled';
    this.gauges.skill_info.set({ skill, version, domain, kind, critical, state }, 1);
    this.gauges.skill_timeout_seconds.set({ skill }, contract.timeout_ms / 1000);

    // `dependencies` is free text, and only a skill has any health to show.
    const dependencies = skillsNeededBy(contract).filter((name) => this.catalog.release(name));
    for (const dependency of dependencies) {
      this.gauges.skill_dependency_info.set({ skill, dependency }, 1);
    }
  }

  private describeDeprecation(release: Release, { live }: Line): void {
    const { contract } = this.catalog.version(release.name, live ?? '') ?? {};
    const deprecation = contract && deprecationOf(release, contract);
    if (!deprecation) return;
    const { replacement = '' } = deprecation;
    this.gauges.deprecation_info.set({ skill: release.name, version: live, replacement }, 1);
  }

  private describeRollout(skill: string, { live, rollout, decisions, versions }: Line): void {
    const { rollout_weight_percent: weights, rollout_decision_timestamp_seconds: times } =
      this.gauges;
    if (rollout) weights.set({ skill, version: rollout.version }, weightOf(rollout));
    if (rollout && live) weights.set({ skill, version: live }, 100 - weightOf(rollout));

    for (const { at, action, version, weight } of decisions) {
      const time = Date.parse(at);
      const isShown = action !== 'hold' && Date.now() - time < DECISION_SHOWN_MS;
      if (isShown && versions.includes(version)) {
        times.set({ skill, version, action, weight }, time / 1000);
      }
    }
  }
}
