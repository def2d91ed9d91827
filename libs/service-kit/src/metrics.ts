import { setImmediate as nextTurn } from 'node:timers/promises';
import {
  collectDefaultMetrics,
  Counter,
  type CounterConfiguration,
  Gauge,
  type GaugeConfiguration,
  Histogram,
  type HistogramConfiguration,
  Registry,
} from 'prom-client';

const CHUNK_LENGTH = 65_536;

/** The metrics of one process. Services that share a process share a metric of the same name. */
export class Metrics {
  readonly registry = new Registry();
  private readonly collectors = new Map<string, () => Promise<void> | void>();
  private readonly writers = new Map<string, () => Iterable<string>>();

  constructor() {
    collectDefaultMetrics({ register: this.registry });
  }

  counter<Label extends string>(options: CounterConfiguration<Label>): Counter<Label> {
    return this.getOrCreate(Counter<Label>, options);
  }

  gauge<Label extends string>(options: GaugeConfiguration<Label>): Gauge<Label> {
    return this.getOrCreate(Gauge<Label>, options);
  }

  histogram<Label extends string>(options: HistogramConfiguration<Label>): Histogram<Label> {
    return this.getOrCreate(Histogram<Label>, options);
  }

  /**
   * For values that are read from some state, not counted. A later collector for the same topic
   * replaces the earlier, whose service has been restarted within this process.
   */
  beforeScrape(topic: string, collect: () => Promise<void> | void): void {
    this.collectors.set(topic, collect);
  }

  /** For series that are too many for prom-client. `write` gives lines in Prometheus's text format. */
  addText(topic: string, write: () => Iterable<string>): void {
    this.writers.set(topic, write);
  }

  /** In chunks, so that calls are served between them. */
  async scrape(): Promise<AsyncIterable<string>> {
    await Promise.all([...this.collectors.values()].map(async (collect) => collect()));
    return this.chunksAfter(await this.registry.metrics());
  }

  private async *chunksAfter(start: string): AsyncGenerator<string> {
    let chunk = start;
    for (const write of this.writers.values()) {
      for (const lines of write()) {
        chunk += lines;
        if (chunk.length < CHUNK_LENGTH) continue;
        yield chunk;
        chunk = '';
        await nextTurn();
      }
    }
    yield chunk;
  }

  private getOrCreate<Options extends { name: string }, Metric>(
    type: new (options: Options) => Metric,
    options: NoInfer<Options>,
  ): Metric {
    const existing = this.registry.getSingleMetric(options.name);
    if (existing instanceof type) return existing;
    return new type({ ...options, registers: [this.registry] });
  }
}
