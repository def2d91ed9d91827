import { Injectable } from '@nestjs/common';
import type { Counter, Histogram } from 'prom-client';
import { Catalog, versionId } from '#catalog';
import { Metrics } from '#runtime';
import type { FinishedCall } from './call.js';
import { codeOf, type Outcome } from './outcome.js';

type VersionLabels = Record<'skill' | 'version', string>;

/** Labels come from published contracts only, never from a request, and go when their version does. */
@Injectable()
export class CallMetrics {
  private readonly invocations: Counter<keyof VersionLabels | 'outcome'>;
  private readonly duration: Histogram<keyof VersionLabels>;
  private readonly retries: Counter<keyof VersionLabels>;
  private readonly fallbacks: Counter<keyof VersionLabels>;
  private readonly cacheHits: Counter<keyof VersionLabels>;
  private readonly series = new Map<string, { labels: VersionLabels; outcomes: Set<string> }>();

  constructor(
    metrics: Metrics,
    private readonly catalog: Catalog,
  ) {
    const labelNames = ['skill', 'version'] as const;
    const counter = (name: string, help: string): Counter<keyof VersionLabels> =>
      metrics.counter({ name, help, labelNames });

    this.invocations = metrics.counter({
      name: 'skillbus_invocations_total',
      help: 'Calls, by their outcome: ok or an error code.',
      labelNames: [...labelNames, 'outcome'],
    });
    this.duration = metrics.histogram({
      name: 'skillbus_invocation_duration_seconds',
      help: 'Time from the arrival of a call at the router to its reply.',
      labelNames,
      buckets: [0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60],
    });
    this.retries = counter('skillbus_retries_total', 'Attempts after the first of a call.');
    this.fallbacks = counter('skillbus_fallbacks_total', 'Calls answered by a fallback.');
    this.cacheHits = counter('skillbus_cache_hits_total', 'Calls answered from the cache.');

    catalog.events.on('change', (kind, id) => {
      if (kind === 'version') this.forget(id);
    });
  }

  observe(call: FinishedCall, outcome: Outcome): void {
    const { name = '', version = '' } = (outcome.servedBy ?? call.skill)?.contract ?? {};
    if (call.skill && !this.catalog.version(name, version)) return;

    const id = versionId(name, version);
    const series = this.series.get(id) ?? { labels: { skill: name, version }, outcomes: new Set() };
    this.series.set(id, series);
    const { labels, outcomes } = series;
    outcomes.add(codeOf(outcome));

    this.invocations.inc({ ...labels, outcome: codeOf(outcome) });
    this.duration.observe(labels, (Date.now() - call.receivedAt) / 1000);
    if (call.attempts.length > 1) this.retries.inc(labels, call.attempts.length - 1);
    if (outcome.fallback) this.fallbacks.inc(labels);
    if (outcome.ok && outcome.source === 'cache') this.cacheHits.inc(labels);
  }

  private forget(id: string): void {
    const { labels, outcomes = [] } = this.series.get(id) ?? {};
    if (!labels) return;
    this.series.delete(id);
    for (const outcome of outcomes) this.invocations.remove({ ...labels, outcome });
    for (const metric of [this.duration, this.retries, this.fallbacks, this.cacheHits]) {
      metric.remove(labels);
    }
  }
}
