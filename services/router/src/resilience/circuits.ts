import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import type { Gauge } from 'prom-client';
import { Catalog, versionId } from '#catalog';
import { Logger, Metrics } from '#runtime';
import { RouterConfig } from '../router.config.js';
import { Circuit } from './circuit.js';

const MAX_CIRCUITS = 20_000;
/** A breaker that has seen a fault runs a timer, so one that sees no more calls is dropped. */
const IDLE_MS = 5 * 60_000;

interface Held {
  circuit: Circuit;
  labels: Record<'skill' | 'version', string>;
}

/** The breakers of the versions that are in use. */
@Injectable()
export class Circuits implements OnModuleDestroy {
  private readonly open: Gauge<keyof Held['labels']>;
  private readonly held = new LRUCache<string, Held>({
    max: MAX_CIRCUITS,
    ttl: IDLE_MS,
    updateAgeOnGet: true,
    dispose: ({ circuit, labels }) => {
      circuit.dispose();
      this.open.remove(labels);
    },
  });
  private readonly sweep = setInterval(() => this.held.purgeStale(), IDLE_MS).unref();

  constructor(
    private readonly config: RouterConfig,
    private readonly logger: Logger,
    metrics: Metrics,
    catalog: Catalog,
  ) {
    this.open = metrics.gauge({
      name: 'skillbus_breaker_open',
      help: "1 while this router's breaker for the version is open or half open.",
      labelNames: ['skill', 'version'],
    });
    catalog.events.on('change', (kind, id) => {
      if (kind === 'version') this.held.delete(id);
    });
  }

  of(skill: string, version: string): Circuit {
    const id = versionId(skill, version);
    const existing = this.held.get(id);
    if (existing) return existing.circuit;

    const labels = { skill, version };
    const circuit = new Circuit(this.config.breakerResetMs, (isOpen) => {
      this.open.set(labels, Number(isOpen));
      this.logger[isOpen ? 'warn' : 'info'](labels, `The breaker ${isOpen ? 'opened' : 'closed'}`);
    });
    this.held.set(id, { circuit, labels });
    this.open.set(labels, 0);
    return circuit;
  }

  openOnes(): Held['labels'][] {
    return [...this.held.values()].flatMap(({ circuit, labels }) => (circuit.isOpen ? labels : []));
  }

  onModuleDestroy(): void {
    clearInterval(this.sweep);
    this.held.clear();
  }
}
