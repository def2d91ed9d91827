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

/** The metrics of one process. Services that share a process share a metric of the same name. */
export class Metrics {
  readonly registry = new Registry();
  private readonly collectors = new Map<string, () => Promise<void> | void>();

  constructor() {
    collectDefaultMetrics({ register: this.registry });
  }

  counter<Label extends string>(options: CounterConfiguration<Label>): Counter<Label> {
    return this.obtain(Counter<Label>, options);
  }

  gauge<Label extends string>(options: GaugeConfiguration<Label>): Gauge<Label> {
    return this.obtain(Gauge<Label>, options);
  }

  histogram<Label extends string>(options: HistogramConfiguration<Label>): Histogram<Label> {
    return this.obtain(Histogram<Label>, options);
  }

  /**
   * For figures that are read off some state and not counted. A later collector for the same topic
   * replaces the earlier, whose service has been restarted within this process.
   */
  beforeScrape(topic: string, collect: () => Promise<void> | void): void {
    this.collectors.set(topic, collect);
  }

  async scrape(): Promise<string> {
    await Promise.all([...this.collectors.values()].map(async (collect) => collect()));
    return this.registry.metrics();
  }

  private obtain<Options extends { name: string }, Metric>(
    type: new (options: Options) => Metric,
    options: NoInfer<Options>,
  ): Metric {
    const existing = this.registry.getSingleMetric(options.name);
    if (existing instanceof type) return existing;
    return new type({ ...options, registers: [this.registry] });
  }
}
