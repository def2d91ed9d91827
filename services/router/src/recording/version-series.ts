/** Callers are few for most skills, but nothing else bounds skills times keys. */
export const MAX_NAMED_CALLERS = 20;
/** No key can have this name. */
const OTHER_CALLERS = '(other)';

const DURATION_BOUNDS = [0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, Infinity];
const BOUND_LABELS = DURATION_BOUNDS.map((bound) => `le="${bound === Infinity ? '+Inf' : bound}"`);

/** A counter with the labels `skill` and `version`, and perhaps one more. */
export interface VersionCounter {
  name: string;
  help: string;
  furtherLabel?: string;
}

interface Count {
  counter: VersionCounter;
  /** Of the further label. */
  value: string;
  total: number;
}

/**
 * One version's series in every metric, as plain numbers. prom-client would take 5 kB for them, and
 * would hold up all calls for a second while it wrote those of ten thousand versions.
 */
export class VersionSeries {
  private readonly counts: Count[] = [];
  private readonly durations = DURATION_BOUNDS.map(() => 0);
  private seconds = 0;
  private readonly labels: string;

  constructor(skill: string, version: string) {
    // Neither can hold anything that needs escaping. `join` makes one flat string, which is quick to copy.
    this.labels = [`skill="${skill}"`, `version="${version}"`].join();
  }

  count(counter: VersionCounter, value = '', amount = 1): void {
    const known = this.find(counter, value);
    if (known) known.total += amount;
    else this.counts.push({ counter, value, total: amount });
  }

  countCaller(counter: VersionCounter, caller: string): void {
    const isNamed =
      this.find(counter, caller) !== undefined ||
      this.counts.filter((count) => count.counter === counter).length < MAX_NAMED_CALLERS;
    this.count(counter, isNamed ? caller : OTHER_CALLERS);
  }

  observeDuration(seconds: number): void {
    const bucket = DURATION_BOUNDS.findIndex((bound) => seconds <= bound);
    this.durations[bucket] = (this.durations[bucket] ?? 0) + 1;
    this.seconds += seconds;
  }

  /** In Prometheus's text format, as is `durationLines`. */
  counterLines(counter: VersionCounter): string {
    const { name, furtherLabel } = counter;
    let lines = '';
    for (const { value, total } of this.counts.filter((count) => count.counter === counter)) {
      const further = furtherLabel ? `,${furtherLabel}="${escaped(value)}"` : '';
      lines += `${name}{${this.labels}${further}} ${total}\n`;
    }
    return lines;
  }

  durationLines(name: string): string {
    const { labels } = this;
    let [lines, calls] = ['', 0];
    BOUND_LABELS.forEach((bound, bucket) => {
      calls += this.durations[bucket] ?? 0;
      lines += `${name}_bucket{${bound},${labels}} ${calls}\n`;
    });
    if (calls === 0) return '';
    return `${lines}${name}_sum{${labels}} ${this.seconds}\n${name}_count{${labels}} ${calls}\n`;
  }

  private find(counter: VersionCounter, value: string): Count | undefined {
    return this.counts.find((count) => count.counter === counter && count.value === value);
  }
}

function escaped(text: string): string {
  return text.replace(/[\\"]/g, '\\$&').replaceAll('\n', '\\n');
}
