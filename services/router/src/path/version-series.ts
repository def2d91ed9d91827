import type { Counter, Histogram } from 'prom-client';

/** Callers are few for most skills, but nothing else bounds skills times keys. */
export const MAX_NAMED_CALLERS = 20;
/** No key can have this name. */
export const OTHER_CALLERS = '(other)';

type Labels = Record<string, string>;

/** The series that one version has in any metric, so that they can all go when it does. */
export class VersionSeries {
  private readonly labels: Labels;
  private readonly counted = new Map<Counter, Map<string, Labels>>();
  private readonly observed = new Set<Histogram>();
  private readonly callers = new Set<string>();

  constructor(skill: string, version: string) {
    this.labels = { skill, version };
  }

  count(counter: Counter, further: Labels = {}, amount = 1): void {
    const known = this.counted.get(counter) ?? new Map<string, Labels>();
    const key = Object.values(further).join();
    const labels = known.get(key) ?? { ...this.labels, ...further };
    this.counted.set(counter, known.set(key, labels));
    counter.inc(labels, amount);
  }

  observe(histogram: Histogram, value: number): void {
    this.observed.add(histogram);
    histogram.observe(this.labels, value);
  }

  labelFor(caller: string): string {
    if (this.callers.size < MAX_NAMED_CALLERS) this.callers.add(caller);
    return this.callers.has(caller) ? caller : OTHER_CALLERS;
  }

  remove(): void {
    for (const [counter, known] of this.counted) {
      for (const labels of known.values()) counter.remove(labels);
    }
    for (const histogram of this.observed) histogram.remove(this.labels);
  }
}
