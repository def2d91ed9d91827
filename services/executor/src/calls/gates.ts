import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import type { RunnableSkill } from '#protocol';
import { ExecutorMetrics } from '../metrics.js';
import { Gate } from './gate.js';

const SWEEP_INTERVAL_MS = 30_000;

/** A gate for each skill version in use, so that a slow skill holds up only its own calls. */
@Injectable()
export class Gates implements OnModuleDestroy {
  private readonly gates = new Map<string, { gate: Gate; usedSinceSweep: boolean }>();
  private readonly sweeper = setInterval(() => this.sweep(), SWEEP_INTERVAL_MS).unref();

  constructor(private readonly metrics: ExecutorMetrics) {}

  of(skill: RunnableSkill): Gate {
    const key = `${skill.name}.${skill.digest}`;
    const gate = this.gates.get(key)?.gate ?? new Gate(skill.concurrency, this.metrics.queued);
    this.gates.set(key, { gate, usedSinceSweep: true });
    return gate;
  }

  onModuleDestroy(): void {
    clearInterval(this.sweeper);
  }

  private sweep(): void {
    for (const [key, entry] of this.gates) {
      if (entry.gate.idle && !entry.usedSinceSweep) this.gates.delete(key);
      entry.usedSinceSweep = false;
    }
  }
}
