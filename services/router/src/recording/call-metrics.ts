import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { Catalog, versionId } from '#mesh-state';
import { type Attempt, fateOf } from '#protocol';
import { Metrics } from '#service-kit';
import type { AnyCall } from '../call/call.js';
import { codeOf, type Outcome } from '../call/outcome.js';
import { type VersionCounter, VersionSeries } from './version-series.js';

const MAX_VERSIONS = 20_000;
/** A superseded version may never be retired, so its series also go once nobody calls it. */
const IDLE_MS = 24 * 3_600_000;
const SLOW_SHARE_OF_TIMEOUT = 0.8;

/** Each is `skillbus_<name>_total`, with the labels `skill`, `version` and any that is listed. */
const COUNTERS = {
  invocations: ['Calls, by their outcome: ok or an error code.', 'outcome'],
  replies: ["Calls that were answered, refused as the caller's mistake, or failed.", 'fate'],
  caller_invocations: ['Calls, by the name of their key.', 'caller'],
  deprecated_invocations: ['Calls to a version while it was deprecated.'],
  fallbacks: ['Calls answered by a fallback.'],
  cache_hits: ['Calls answered from the cache.'],
  input_violations: ['Calls refused because their input broke the contract.'],
  attempts: ['Attempts, by what they say about the version.', 'verdict'],
  retries: ['Attempts that repeated a failed one on the same version.'],
  // Counted, as a percentile from fixed buckets is too coarse to compare with each skill's timeout.
  slow_attempts: ['Attempts that took over 80% of the timeout.'],
  output_violations: ['Attempts whose output broke the contract.'],
} as const;

const DURATION = {
  name: 'skillbus_invocation_duration_seconds',
  help: 'Time from the arrival of a call at the router to its reply.',
};

type Counters = Record<keyof typeof COUNTERS, VersionCounter>;

/** Labels come from the catalog only, never from a request, and go when their version does. */
@Injectable()
export class CallMetrics {
  private readonly counters: Counters;
  private readonly versions = new LRUCache<string, VersionSeries>({
    max: MAX_VERSIONS,
    ttl: IDLE_MS,
    updateAgeOnGet: true,
  });
  /** For calls that stopped before a skill was found, whatever name they gave. */
  private readonly unresolved = new VersionSeries('', '');

  constructor(
    metrics: Metrics,
    private readonly catalog: Catalog,
  ) {
    const counters = Object.entries(COUNTERS).map(([name, [help, ...further]]) => {
      return [name, { name: `skillbus_${name}_total`, help, furtherLabel: further[0] }];
    });
    this.counters = Object.fromEntries(counters) as Counters;
    metrics.addText('calls', () => this.text());
    catalog.events.on('change', (kind, id) => {
      if (kind === 'version') this.versions.delete(id);
    });
  }

  observe(call: AnyCall, outcome: Outcome): void {
    // A job counts once, when it ends.
    if (outcome.jobId !== undefined) return;
    const { contract } = outcome.servedBy ?? call.skill ?? {};
    const series = contract ? this.seriesOf(contract.name, contract.version) : this.unresolved;
    if (series) this.observeReply(series, call, outcome);
    if (!contract) return;

    call.attempts.forEach((attempt, index) => {
      const isRetry = call.attempts[index - 1]?.version === attempt.version;
      this.observeAttempt(contract.name, attempt, isRetry);
    });
  }

  private *text(): Generator<string> {
    this.versions.purgeStale();
    const all = [this.unresolved, ...this.versions.values()];
    for (const counter of Object.values(this.counters)) {
      yield headingOf(counter, 'counter');
      for (const series of all) yield series.counterLines(counter);
    }
    yield headingOf(DURATION, 'histogram');
    for (const series of all) yield series.durationLines(DURATION.name);
  }

  private observeReply(series: VersionSeries, call: AnyCall, outcome: Outcome): void {
    const { counters } = this;
    const code = codeOf(outcome);
    series.count(counters.invocations, code);
    series.count(counters.replies, fateOf(outcome.ok ? undefined : outcome.error));
    series.observeDuration((Date.now() - call.receivedAt) / 1000);

    if (call.key) series.countCaller(counters.caller_invocations, call.key.caller.name);
    if (call.deprecated) series.count(counters.deprecated_invocations);
    if (code === 'INVALID_INPUT') series.count(counters.input_violations);
    if (outcome.ok && outcome.fallback) series.count(counters.fallbacks);
    if (outcome.ok && outcome.source === 'cache') series.count(counters.cache_hits);
  }

  /** An attempt counts for its own version, so a canary's failure shows even if no caller saw it. */
  private observeAttempt(skill: string, attempt: Attempt, isRetry: boolean): void {
    const { counters } = this;
    const { version, verdict, outcome, duration_ms } = attempt;
    const timeout = this.catalog.version(skill, version)?.contract.timeout_ms;
    const series = this.seriesOf(skill, version);
    if (!series || timeout === undefined) return;

    series.count(counters.attempts, verdict);
    if (isRetry) series.count(counters.retries);
    if (duration_ms > timeout * SLOW_SHARE_OF_TIMEOUT) series.count(counters.slow_attempts);
    if (outcome === 'INVALID_OUTPUT') series.count(counters.output_violations);
  }

  /** Nothing for a version that was retired while its call ran. */
  private seriesOf(skill: string, version: string): VersionSeries | undefined {
    const id = versionId(skill, version);
    const existing = this.versions.get(id);
    if (existing || !this.catalog.version(skill, version)) return existing;

    const series = new VersionSeries(skill, version);
    this.versions.set(id, series);
    // Prometheus sees no increase in a series' first sample, which would hide the first failures.
    series.count(this.counters.replies, 'failed', 0);
    return series;
  }
}

function headingOf({ name, help }: typeof DURATION, type: 'counter' | 'histogram'): string {
  return `\n# HELP ${name} ${help}\n# TYPE ${name} ${type}\n`;
}
